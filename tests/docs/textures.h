static uint8_t bytes[256 * 256] = {255};
static float out[1024 * 1024];
#define AFTER CHECK(out[0] > 0 && out[1024 * 1023] == 0)
