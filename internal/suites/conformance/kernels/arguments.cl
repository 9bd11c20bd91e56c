typedef struct { float x, y, z, w; } Body;
typedef struct { int id; uint count; } Record;

kernel void twice(global int *dst, global const int *src) { size_t i = get_global_id(0); dst[i] = 2 * src[i]; }

kernel void weigh(global const Body *bodies, global float *out) { size_t i = get_global_id(0); out[i] = bodies[i].w; }

kernel void widen(global const char *bytes, global int *out) { size_t i = get_global_id(0); out[i] = bytes[i]; }

kernel void counts(global const Record *records, global uint *out) { out[0] = records[0].count; }

kernel void total(int k, Record r, global long *out) { out[0] = (long)k + r.id + r.count; }

// It adds by to one element of its table, unless that is 0.
kernel void scribble(int at, int by, global uchar *table, global int *out) {
	if (by != 0) table[at] += by;
	out[0] = table[at];
}

int fetch(global uchar *table, int at) { return table[at]; }

kernel void peek(int at, int by, global uchar *table, global int *out) { out[0] = fetch(table, at); }
