#include "compile/splice.h"

#include <libelf.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"

static Elf64_Sym *find_symbol(Elf *elf, const char *name)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		const Elf_Data *data = elf_getdata(section, NULL);

		if (header->sh_type != SHT_SYMTAB)
			continue;
		for (size_t i = 0; i < data->d_size / sizeof(Elf64_Sym); i++) {
			Elf64_Sym *symbol = (Elf64_Sym *)data->d_buf + i;

			if (strcmp(elf_strptr(elf, header->sh_link, symbol->st_name), name) == 0)
				return symbol;
		}
	}
	return NULL;
}

static int replace_tree(Elf *elf, const struct code *code)
{
	const Elf64_Sym *deviation = find_symbol(elf, "flowbpf_deviation");
	Elf64_Sym *tree = find_symbol(elf, "flowbpf_tree");
	Elf_Data *text = tree ? elf_getdata(elf_getscn(elf, tree->st_shndx), NULL) : NULL;
	struct bpf_insn *insn;
	size_t start, callee;
	int result = 0;

	if (!text || !deviation || tree->st_value + tree->st_size != text->d_size)
		return err_set(
			"this build's BPF object does not end with flowbpf_tree; rebuild flowbpf");
	start = tree->st_value / sizeof(*insn);
	callee = deviation->st_value / sizeof(*insn);
	insn = mem_alloc(start + code->count, sizeof(*insn));
	memcpy(insn, text->d_buf, tree->st_value);
	for (size_t at = start; at < start + code->count; at++) {
		insn[at] = code->insn[at - start];
		if (insn[at].code == (BPF_JMP | BPF_CALL))
			insn[at].imm = callee - at - 1;
	}
	tree->st_size = code->count * sizeof(*insn);
	text->d_buf = insn;
	text->d_size = tree->st_value + tree->st_size;

	elf_flagelf(elf, ELF_C_SET, ELF_F_DIRTY);
	if (elf_update(elf, ELF_C_WRITE) < 0)
		result = err_set("cannot write the BPF object: %s", elf_errmsg(-1));
	free(insn);
	return result;
}

void *splice_tree(const void *template, size_t *size, const struct code *code)
{
	int fd = file_in_memory(template, *size);
	void *object = NULL;
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_RDWR, NULL);
	if (!replace_tree(elf, code))
		object = file_read_all(fd, SIZE_MAX, size);
	elf_end(elf);
	close(fd);
	return object;
}
