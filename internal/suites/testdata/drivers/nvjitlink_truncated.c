// nvJitLink 12 ends the process on LTO-IR that is cut short, which has no length that a caller could check. Version 13 refuses it.
//
//	cc nvjitlink_truncated.c -L$CUDA_HOME/lib -l:libnvrtc.so.12 -l:libnvJitLink.so.12
#include <stdio.h>
#include <stdlib.h>

int nvrtcCreateProgram(), nvrtcCompileProgram(), nvrtcGetLTOIRSize(), nvrtcGetLTOIR();
int nvJitLinkCreate(), nvJitLinkAddData(), nvJitLinkComplete(), nvJitLinkDestroy();

int main(void) {
	const char *compiling[] = {"-arch=sm_90", "-dlto"}, *linking[] = {"-arch=sm_90", "-lto"};
	void *program, *linker;
	size_t size;
	nvrtcCreateProgram(&program, "__global__ void k(unsigned n, unsigned* x) { x[threadIdx.x] += n; }", "k.cu", 0, NULL, NULL);
	nvrtcCompileProgram(program, 2, compiling);
	nvrtcGetLTOIRSize(program, &size);
	char *code = malloc(size);
	nvrtcGetLTOIR(program, code);
	for (size_t cut = 64; cut < size; cut++) {
		fprintf(stderr, "%zu of %zu bytes\n", cut, size);
		nvJitLinkCreate(&linker, 2, linking);
		if (nvJitLinkAddData(linker, 3, code, cut, "k") == 0) nvJitLinkComplete(linker);
		nvJitLinkDestroy(&linker);
	}
	puts("no crash");
}
