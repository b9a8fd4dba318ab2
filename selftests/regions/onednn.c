// SPDX-License-Identifier: LGPL-2.1-or-later
/* Three ReLUs in oneDNN, which has ITT built in. */
#include <assert.h>
#include <dnnl.h>

#define DO(call, ...) assert(dnnl_##call(__VA_ARGS__) == dnnl_success)

int main(void)
{
	const dnnl_dims_t shape = { 8, 16, 32, 32 };
	static float numbers[8 * 16 * 32 * 32];
	dnnl_primitive_desc_t description;
	dnnl_memory_desc_t layout;
	dnnl_primitive_t relu;
	dnnl_engine_t engine;
	dnnl_stream_t stream;
	dnnl_memory_t memory;

	DO(engine_create, &engine, dnnl_cpu, 0);
	DO(stream_create, &stream, engine, dnnl_stream_default_flags);
#if DNNL_VERSION_MAJOR < 3
	dnnl_eltwise_desc_t operation;

	DO(memory_desc_init_by_tag, &layout, 4, shape, dnnl_f32, dnnl_nchw);
	DO(memory_create, &memory, &layout, engine, numbers);
	DO(eltwise_forward_desc_init, &operation, dnnl_forward,
	   dnnl_eltwise_relu, &layout, 0, 0);
	DO(primitive_desc_create, &description, &operation, NULL, engine, NULL);
#else
	DO(memory_desc_create_with_tag, &layout, 4, shape, dnnl_f32, dnnl_nchw);
	DO(memory_create, &memory, layout, engine, numbers);
	DO(eltwise_forward_primitive_desc_create, &description, engine,
	   dnnl_forward, dnnl_eltwise_relu, layout, layout, 0, 0, NULL);
#endif
	DO(primitive_create, &relu, description);
	for (int i = 0; i < 3; i++)
		DO(primitive_execute, relu, stream, 2,
		   (dnnl_exec_arg_t[]){ { DNNL_ARG_SRC, memory },
					{ DNNL_ARG_DST, memory } });
	return 0;
}
