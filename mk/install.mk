# make install [PREFIX=/usr/local] [DESTDIR=]; make uninstall; make deb

PREFIX ?= /usr/local
SYSCONFDIR ?= /etc
GENERATED := $(BUILD)/flowbpf.8 $(BUILD)/flowbpf.bash
SHARE = $(DESTDIR)$(PREFIX)/share
UNIT = $(DESTDIR)$(PREFIX)/lib/systemd/system/flowbpf@.service

# Settings are never overwritten, and a user who cannot write them still gets the program.
install_setting = test -e "$(DESTDIR)$(SYSCONFDIR)/$(2)" || \
	install -Dm644 packaging/$(1) "$(DESTDIR)$(SYSCONFDIR)/$(2)" || echo "only the service needs $(2)"

.PHONY: install uninstall deb

$(BUILD)/flowbpf.8: $(BUILD)/flowbpf
	$< --man >$@

$(BUILD)/flowbpf.bash: $(BUILD)/flowbpf
	$< --completion >$@

install: all $(GENERATED)
	install -D $(BUILD)/flowbpf "$(DESTDIR)$(PREFIX)/bin/flowbpf"
	install -Dm644 $(BUILD)/flowbpf.8 "$(SHARE)/man/man8/flowbpf.8"
	install -Dm644 $(BUILD)/flowbpf.bash "$(SHARE)/bash-completion/completions/flowbpf"
	install -Dm644 -t "$(SHARE)/flowbpf" packaging/alerts.yml packaging/dashboard.json
	install -Dm644 -t "$(SHARE)/doc/flowbpf" $(wildcard README.md) LICENSE
	install -Dm644 -t "$(SHARE)/doc/flowbpf/docs" $(wildcard docs/*.*)
	$(if $(wildcard models/*.md),install -Dm644 -t "$(SHARE)/doc/flowbpf/models" models/*.md)
	sed 's|/usr/bin|$(PREFIX)/bin|; s|/etc/|$(SYSCONFDIR)/|' packaging/flowbpf@.service | \
		install -Dm644 /dev/stdin "$(UNIT)"
	$(call install_setting,default.conf,flowbpf/default.conf)
	$(call install_setting,logrotate,logrotate.d/flowbpf)

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/flowbpf" "$(SHARE)/man/man8/flowbpf.8" \
		"$(SHARE)/bash-completion/completions/flowbpf" "$(UNIT)"
	rm -rf "$(SHARE)/flowbpf" "$(SHARE)/doc/flowbpf"

deb:
	tools/setup.sh build deb
	$(MAKE) $(JOBS) all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/flowbpf PREFIX=/usr SYSCONFDIR=/etc
	tools/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)
