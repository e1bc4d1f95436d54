//! Lists, pipelines, compound commands and redirections.

use super::{Command, Script, SyntaxError, Word, is_name};

const MAX_DEPTH: usize = 64;
const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];
const REDIRECTIONS: [&str; 12] = ["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];

pub(super) type Parsed<T = ()> = Result<T, SyntaxError>;

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub script: Script,
    pub in_backquotes: bool,
    pub substituted: bool,
    conditional: bool,
    depth: usize,
    /// The delimiters of here-documents whose bodies start at the next line.
    heredocs: Vec<String>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let (script, heredocs) = Default::default();
        Self { text, at: 0, script, in_backquotes: false, substituted: false, conditional: false, depth: 0, heredocs }
    }

    pub fn script(mut self) -> Parsed<Script> {
        self.list()?;
        if self.rest().is_empty() { Ok(self.script) } else { self.unexpected() }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub fn fail<T>(&self, at: usize, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError { at, message: message.into() })
    }

    pub fn bashism(&mut self, start: usize, name: &'static str) {
        self.script.bashisms.push((start..self.at, name));
    }

    /// Runs `parse` one level deeper, within a limit that keeps a hostile command off the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.fail(self.at, "it is nested too deeply to read");
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Reads commands up to whatever closes the list, and returns how many there were.
    pub fn list(&mut self) -> Parsed<usize> {
        let mut count = 0;
        loop {
            self.skip_lines();
            let rest = self.rest();
            if self.at_end() || rest.starts_with(')') || self.at_case_break() || CLOSERS.contains(&self.keyword()) {
                return Ok(count);
            }
            self.nested(Self::and_or)?;
            count += 1;
            self.skip_blanks();
            if !self.at_case_break() && (self.eat(";") || self.eat("&")) {
                self.script.has_structure = true;
            } else if !self.rest().starts_with('\n') {
                return Ok(count);
            }
        }
    }

    fn and_or(&mut self) -> Parsed {
        let outer = self.conditional;
        self.pipeline()?;
        while self.operator(&["&&", "||"]) {
            self.conditional = true;
            self.pipeline()?;
        }
        self.conditional = outer;
        Ok(())
    }

    fn pipeline(&mut self) -> Parsed {
        self.script.has_structure |= self.eat_keyword("!");
        let first = self.script.commands.len();
        self.command(first)?;
        loop {
            self.skip_blanks();
            let start = self.at;
            if self.operator(&["|&"]) {
                self.script.bashisms.push((start..start + 2, "`|&`"));
            } else if self.rest().starts_with("||") || !self.operator(&["|"]) {
                return Ok(());
            }
            self.command(first)?;
        }
    }

    fn command(&mut self, pipeline_start: usize) -> Parsed {
        self.skip_blanks();
        let (start, outer) = (self.at, self.conditional);
        match self.keyword() {
            "if" => self.if_clause()?,
            opener @ ("while" | "until") => {
                self.at += opener.len();
                self.body()?;
                self.loop_body()?;
            }
            "for" => self.for_clause()?,
            "case" => self.case_clause()?,
            "{" => {
                self.at += 1;
                self.body()?;
                self.expect("}")?;
            }
            "[[" => self.double_brackets()?,
            "function" => {
                self.at += "function".len();
                self.bashism(start, "`function`");
                let name = self.required_word()?;
                self.function(&name)?;
            }
            closer if CLOSERS.contains(&closer) => return self.unexpected(),
            _ if self.rest().starts_with("((") && self.arithmetic() => self.bashism(start, "`((…))`"),
            _ if self.eat("(") => {
                self.body()?;
                self.expect(")")?;
            }
            _ => return self.simple(pipeline_start),
        }
        (self.conditional, self.script.has_structure) = (outer, true);
        while self.redirection(&mut Command::default())? {}
        Ok(())
    }

    fn simple(&mut self, pipeline_start: usize) -> Parsed {
        let (start, first_inner) = (self.at, self.script.commands.len());
        let mut command =
            Command { conditional: self.conditional, substituted: self.substituted, ..Command::default() };
        loop {
            if self.redirection(&mut command)? || self.assignment(&mut command)? {
                self.script.has_structure = true;
            } else if let Some(word) = self.word()? {
                self.skip_blanks();
                if command.words.is_empty() && self.rest().starts_with('(') {
                    return self.function(&word);
                }
                command.words.push(word);
            } else if self.at == start {
                return self.unexpected();
            } else {
                break;
            }
        }
        (command.upstream, command.inner) = (pipeline_start..first_inner, first_inner..self.script.commands.len());
        self.script.assigned.extend(command.names_it_assigns());
        self.script.commands.push(command);
        Ok(())
    }

    fn assignment(&mut self, command: &mut Command) -> Parsed<bool> {
        let start = self.at;
        let length = self.rest().find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0);
        let (name, after) = self.rest().split_at(length);
        let Some(operator) = ["=", "+="].into_iter().find(|operator| after.starts_with(operator)) else {
            return Ok(false);
        };
        if !is_name(name) || !(command.words.is_empty() || command.declares()) {
            return Ok(false);
        }
        self.at += length + operator.len();
        self.script.assigned.push(name.to_owned());
        if self.eat("(") {
            self.bashism(start, "an array");
            self.skip_lines();
            while self.word()?.is_some() {
                self.skip_lines();
            }
            self.expect(")")?;
        } else {
            if operator == "+=" {
                self.bashism(start, "`+=`");
            }
            command.assignments.extend(self.word()?);
        }
        Ok(true)
    }

    fn redirection(&mut self, command: &mut Command) -> Parsed<bool> {
        self.skip_blanks();
        let start = self.at;
        let after = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        let descriptor = &self.rest()[..self.rest().len() - after.len()];
        let operator = REDIRECTIONS.into_iter().find(|operator| after.starts_with(operator));
        let Some(operator) = operator.filter(|_| !self.at_process_substitution()) else { return Ok(false) };
        self.at += descriptor.len() + operator.len();
        match operator {
            "&>" | "&>>" => self.bashism(start, "`&>`"),
            "<<<" => self.bashism(start, "`<<<`"),
            _ => {}
        }
        let target = self.required_word()?;
        match operator {
            "<<" | "<<-" => {
                self.script.has_heredoc_or_for = true;
                self.heredocs.push(target.literal().unwrap_or_else(|| self.text[target.span].to_owned()));
            }
            "<" => command.inputs.push(target),
            _ => command.stdout_redirected |= operator.contains('>') && matches!(descriptor, "" | "1"),
        }
        Ok(true)
    }

    fn function(&mut self, name: &Word) -> Parsed {
        self.skip_blanks();
        if self.eat("(") {
            self.expect(")")?;
        }
        self.script.functions.extend(name.literal());
        self.skip_lines();
        let outer = std::mem::replace(&mut self.conditional, true);
        self.nested(|parser| parser.command(parser.script.commands.len()))?;
        (self.conditional, self.script.has_structure) = (outer, true);
        Ok(())
    }

    fn if_clause(&mut self) -> Parsed {
        self.expect("if")?;
        loop {
            self.body()?;
            self.expect("then")?;
            self.conditional = true;
            self.body()?;
            if !self.eat_keyword("elif") {
                break;
            }
        }
        if self.eat_keyword("else") {
            self.body()?;
        }
        self.expect("fi")
    }

    fn for_clause(&mut self) -> Parsed {
        self.expect("for")?;
        self.script.has_heredoc_or_for = true;
        self.skip_blanks();
        let start = self.at;
        if self.rest().starts_with("((") && self.arithmetic() {
            self.bashism(start, "`for ((…))`");
        } else {
            let name = self.required_word()?;
            self.script.assigned.extend(name.literal());
            self.skip_lines();
            if self.eat_keyword("in") {
                self.skip_blanks();
                while self.word()?.is_some() {
                    self.skip_blanks();
                }
            }
        }
        self.operator(&[";"]);
        self.loop_body()
    }

    fn loop_body(&mut self) -> Parsed {
        self.expect("do")?;
        self.conditional = true;
        self.body()?;
        self.expect("done")
    }

    fn case_clause(&mut self) -> Parsed {
        self.expect("case")?;
        self.required_word()?;
        self.expect("in")?;
        self.conditional = true;
        self.skip_lines();
        while self.keyword() != "esac" && !self.at_end() {
            self.eat("(");
            self.required_word()?;
            while self.operator(&["|"]) {
                self.required_word()?;
            }
            self.expect(")")?;
            self.list()?;
            if !self.operator(&[";;&", ";;", ";&"]) {
                break;
            }
        }
        self.expect("esac")
    }

    /// Inside `[[ ]]`, operators and parentheses are ordinary text.
    fn double_brackets(&mut self) -> Parsed {
        let start = self.at;
        self.at += 2;
        self.bashism(start, "`[[ … ]]`");
        let mut test =
            Command { words: vec![Word::verbatim("[[")], conditional: self.conditional, ..Command::default() };
        while !self.eat_keyword("]]") {
            match self.word()? {
                Some(word) => test.words.push(word),
                None if self.at_end() => return self.fail(start, "`[[` has no `]]`"),
                None => self.at += 1,
            }
        }
        self.script.commands.push(test);
        Ok(())
    }

    /// Skips `((…))` and says whether it was one; `((a); b)` is two subshells.
    pub fn arithmetic(&mut self) -> bool {
        let mut open = 0;
        let inner = &self.rest()[1..];
        let end = inner.bytes().position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let end = end.filter(|end| inner[end + 1..].starts_with(')'));
        self.at += end.map_or(0, |end| end + 3);
        end.is_some()
    }

    /// A list that may not be empty.
    fn body(&mut self) -> Parsed {
        if self.list()? == 0 { self.unexpected() } else { Ok(()) }
    }

    fn required_word(&mut self) -> Parsed<Word> {
        self.skip_blanks();
        self.word()?.map_or_else(|| self.unexpected(), Ok)
    }

    pub fn expect(&mut self, token: &str) -> Parsed {
        self.skip_lines();
        if if token == ")" { self.eat(token) } else { self.eat_keyword(token) } {
            Ok(())
        } else if self.at_end() {
            self.fail(self.at, format!("it ends where `{token}` should come"))
        } else {
            self.fail(self.at, format!("`{}` stands where `{token}` should come", self.next_token()))
        }
    }

    fn unexpected<T>(&self) -> Parsed<T> {
        if self.rest().is_empty() {
            return self.fail(self.at, "it ends too early");
        }
        self.fail(self.at, format!("`{}` is out of place", self.next_token()))
    }

    fn next_token(&self) -> String {
        if self.keyword().is_empty() { self.rest().chars().take(1).collect() } else { self.keyword().to_owned() }
    }

    fn operator(&mut self, operators: &[&str]) -> bool {
        self.skip_blanks();
        let found = operators.iter().any(|operator| self.eat(operator));
        if found {
            self.script.has_structure = true;
            self.skip_lines();
        }
        found
    }

    /// The next word as it is written, which is how the shell recognises a reserved word.
    fn keyword(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|c| self.ends_word(c)).unwrap_or(rest.len())]
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    pub fn ends_word(&self, character: char) -> bool {
        " \t\n;&|<>()".contains(character) || (self.in_backquotes && character == '`')
    }

    pub fn at_process_substitution(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    fn at_case_break(&self) -> bool {
        self.rest().starts_with(";;") || self.rest().starts_with(";&")
    }

    fn at_end(&self) -> bool {
        self.rest().is_empty() || (self.in_backquotes && self.rest().starts_with('`'))
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest().starts_with('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            for delimiter in std::mem::take(&mut self.heredocs) {
                for line in self.rest().split_inclusive('\n') {
                    self.at += line.len();
                    if line.trim_matches(['\t', '\n']) == delimiter {
                        break;
                    }
                }
            }
            self.skip_blanks();
        }
    }
}
