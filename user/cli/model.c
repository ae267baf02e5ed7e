#include "cli/model.h"

#include "base/err.h"
#include "cli/common.h"

const char *model_option;

const struct option_row model_options[] = {
	{ "model", "MODEL", "a file from 'flowbpf train'", option_text, &model_option },
	{ NULL },
};

struct model *model_from_options(struct offline_settings *meter)
{
	struct model *model;

	if (!model_option) {
		err_misuse("no model; give --model MODEL");
		return NULL;
	}
	model = model_load(model_option);
	if (model)
		*meter = common_meter_settings(&(struct offline_settings){
			.timeout_us = model->metering.timeout_us,
			.keep_offload = model->metering.keep_offload,
			.decap = model->metering.decap,
		});
	return model;
}
