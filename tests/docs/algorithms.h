enum { seed = 7, face_count = 2, cell_count = 3 };
static double depth[n], flux[5 * face_count] = {1}, residual[5 * cell_count];
static int32_t order[n], owner[] = {0, 1}, neighbour[] = {1, 2};
#define AFTER CHECK(depth[0] < depth[1] && residual[0] == 1 && residual[5] == -1)
