# The built-in models, described in docs/builtin.md. DATA names the folder of public captures.
#   make models DATA=folder             records the lab, which needs root, and trains the models
#   make models-held-out DATA=folder    prints the figures of their cards

LAB ?= $(BUILD)/lab
SEED ?= 1
SEGMENT_LISTER := $(BUILD)/tools/models/segments
MODEL_OPTIONS = --build $(BUILD) --data '$(DATA)' --lab '$(LAB)' --seed $(SEED)

.PHONY: models models-held-out model-inputs

$(BUILD)/user/classify/builtin.o: models/default.json models/kernel.json

models: model-inputs
	$(PYTHON) tools/models/build_models.py $(MODEL_OPTIONS) models
	$(MAKE)

models-held-out: model-inputs
	@$(PYTHON) tools/models/held_out.py $(MODEL_OPTIONS)

# The lab records only the runs that LAB lacks. A run has one server, so scenarios with many
# kinds of server get more runs.
model-inputs: $(BUILD)/flowbpf $(SEGMENT_LISTER)
	$(if $(DATA),,$(error give DATA=, the folder that holds protocols/ and mobile/))
	@tools/lab/lab.sh --runs 12 '$(LAB)'
	@tools/lab/lab.sh --runs 30 '$(LAB)' http-api tls-api
	@tools/lab/lab.sh --runs 48 '$(LAB)' http tls ssh

$(SEGMENT_LISTER): %: %.o $(LIB)
	@$(LINK)
