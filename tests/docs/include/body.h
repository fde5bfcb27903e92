typedef struct {
    double mass;
} body;
