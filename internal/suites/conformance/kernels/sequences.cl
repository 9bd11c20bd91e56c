kernel void square(global const int *x, global int *y) { size_t i = get_global_id(0); y[i] = x[i] * x[i]; }

kernel void total(int n, global const int *x, global int *sum) {
	int all = 0;
	for (int i = 0; i < n; i++) all += x[i];
	sum[0] = all;
}

kernel void triple(int by, global int *x) { size_t i = get_global_id(0); x[i] = 3 * x[i] + by; }

kernel void bias(global const int *offset, global int *x) { x[get_global_id(0)] += offset ? offset[0] : -1; }

// Each work-item adds up one buffer of from, into the same one of to.
kernel void batch(int n, global const ulong *from, global const ulong *to) {
	global const int *x = (global const int *)from[get_global_id(0)];
	int all = 0;
	for (int i = 0; i < n; i++) all += x[i];
	*(global int *)to[get_global_id(0)] = all;
}

kernel void clobber(global const ulong *tiles) { *(global int *)tiles[get_global_id(0)] += 1; }
