# The built-in models, described in models/README.md.

$(BUILD)/user/classify/builtin.o: models/default.json models/kernel.json

PACKET_LISTER := $(BUILD)/tools/models/packets

$(PACKET_LISTER): %: %.o $(LIB)
	@$(LINK)
