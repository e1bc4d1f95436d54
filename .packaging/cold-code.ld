/* Code that an ordinary call never runs is linked after the rest, so that a call maps fewer pages of a large program.
   Each pattern names a crate or a module, whose name is part of its functions' section names. A pattern that is
   missing or matches nothing costs a page fault or two, and nothing else. */
SECTIONS {
  .text.cold : {
    /* The other commands. */
    *(.text.*hookrun*command*validate* .text.*hookrun*command*test* .text.*hookrun*command*list*)
    *(.text.*hookrun*command*install* .text.*hookrun*command*registration* .text.*hookrun*command*status*)
    *(.text.*hookrun*command*trust* .text.*hookrun*command*generate* .text.*hookrun*command*3log* .text.*hookrun*4page*)
    *(.text.*hookrun*approval*review* .text.*hookrun*approval*proposal* .text.*hookrun*store*write*)
    *(.text.*similar* .text.*annotate_snippets* .text.*schemars* .text.*clap_complete* .text.*clap_mangen*)
    *(.text.*clap_builder*help* .text.*clap_builder*error* .text.*toml_edit* .text.*jsonc_parser*cst* .text.*6ignore*)
    *(.text.*hookrun*code*program* .text.*tree_sitter*) *libtree_sitter*(.text .text.*)
    /* What few calls need: HTTP, regexes, rules, patches, sessions and YAML. */
    *(.text.*hookrun*process*http* .text.*ureq* .text.*4http* .text.*3url* .text.*idna* .text.*icu_*)
    *(.text.*rustls* .text.*webpki* .text.*4ring*) *libring*(.text .text.*)
    *(.text.*regex_* .text.*fancy_regex* .text.*aho_corasick* .text.*globset* .text.*hookrun*matcher*javascript*)
    *(.text.*hookrun*matcher*rule* .text.*hookrun*shell*flow* .text.*hookrun*tool*patch* .text.*unicode*)
    *(.text.*hookrun*session* .text.*hookrun*front_matter* .text.*saphyr* .text.*jiff* .text.*tempfile*)
    /* Backtraces, other encodings, and the many copies of sorting. */
    *(.text.*gimli* .text.*addr2line* .text.*backtrace* .text.*encoding_rs*variant*)
    *(.text.*slice*sort*quicksort* .text.*slice*sort*drift*)
    /* The C library's formatting, locales, name lookup, and variants for old processors. */
    *libc.a:*printf*(.text) *libc.a:*scanf*(.text) *libc.a:strto*(.text) *libc.a:gconv*(.text) *libc.a:wc*(.text*)
    *libc.a:*nss*(.text) *libc.a:res*(.text) *libc.a:ns_*(.text) *libc.a:files-*(.text) *libc.a:dns-*(.text)
    *libc.a:*-sse*(.text*) *libc.a:*-ssse3*(.text*) *libc.a:*-rtm*(.text*)
  }
  .rodata.cold : { *libtree_sitter*(.rodata .rodata.*) *libring*(.rodata .rodata.*) }
} INSERT AFTER .text;
