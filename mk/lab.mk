# The traffic lab (docs/lab.md). These targets need root.

FIXTURE := tests/fixtures/lab.pcap
FIXTURE_PARTS := $(BUILD)/fixture

.PHONY: fixture

# Records afresh the capture that the tests and the demo read.
fixture:
	tools/setup.sh test
	rm -rf $(FIXTURE_PARTS)
	tools/lab/lab.sh --small --payload $(FIXTURE_PARTS) dns ntp http tls quic ssh smtp telnet
	mergecap -F pcap -w $(FIXTURE) $(FIXTURE_PARTS)/*.pcap
	awk 'NR == 1 || FNR > 1' $(FIXTURE_PARTS)/*.labels.csv >$(FIXTURE).labels.csv
