#include "cli/model.h"

#include "classify/builtin.h"
#include "cli/common.h"

const char *model_option;

const struct option_row model_options[] = {
	{ "model", "MODEL", "a file from 'flowbpf train', " BUILTIN_DEFAULT " or " BUILTIN_KERNEL,
	  option_text, &model_option },
	{ NULL },
};

struct model *model_from_options(struct offline_settings *meter)
{
	struct model *model = builtin_load(model_option);

	if (model)
		*meter = common_meter_settings(&(struct offline_settings){
			.timeout_us = model->metering.timeout_us,
			.keep_offload = model->metering.keep_offload,
			.decap = model->metering.decap,
		});
	return model;
}
