// NVRTC has assert built in. This header may be included again, as in C.
#ifdef NDEBUG
#undef assert
#define assert(condition) ((void)0)
#endif
