/* Code that an ordinary call never runs is linked after the rest, so that a call maps fewer pages of a large program.
   Each pattern names a crate or a module, whose name is part of its functions' section names. A pattern that is
   missing or matches nothing costs a page fault or two, and nothing else. */
SECTIONS {
  .text.cold : {
    /* The other commands. */
    *(.text.*hookrun*command*validate* .text.*hookrun*command*test* .text.*hookrun*command*list*)
    *(.text.*hookrun*command*install* .text.*hookrun*command*registration* .text.*hookrun*command*status*)
    *(.text.*hookrun*command*trust* .text.*hookrun*approval*review* .text.*hookrun*approval*proposal*)
    *(.text.*similar* .text.*annotate_snippets* .text.*schemars* .text.*clap_complete* .text.*clap_mangen*)
    *(.text.*tree_sitter* .text.*jsonc_parser*cst* .text.*6ignore*)
    /* What few hooks need: HTTP, regexes, globs and YAML. */
    *(.text.*ureq* .text.*rustls* .text.*webpki* .text.*4ring* .text.*idna* .text.*icu_*)
    *(.text.*regex* .text.*aho_corasick* .text.*globset* .text.*saphyr* .text.*jiff*)
    /* Backtraces, and the many copies of sorting. */
    *(.text.*gimli* .text.*addr2line* .text.*backtrace* .text.*slice*sort*quicksort* .text.*slice*sort*drift*)
    /* The C library's formatting, locales and name lookup. */
    *libc.a:*printf*(.text) *libc.a:*scanf*(.text) *libc.a:strto*(.text) *libc.a:gconv*(.text) *libc.a:*nss*(.text) *libc.a:res*(.text)
  }
} INSERT AFTER .text;
