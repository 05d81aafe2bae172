//! The state of one translation, and its order of work.

use std::ops::Range;

use super::{
    arrays::Arrays,
    calls::Frame,
    functions::Functions,
    globals::Globals,
    invalid,
    scopes::Scopes,
    syntax::{Global, Parser},
    types::{Leaf, Type},
    vulkan::Declarations,
    within,
};
use crate::{
    Packing, SourceLine, Stage,
    glsl::preprocessor::Preprocessed,
    ir::{Builder, Error, Result, Shader},
    limits,
    translate::Source,
};

pub struct Compiler<'a> {
    pub builder: Builder,
    pub stage: Stage,
    pub driver_packing: Option<Packing>,
    pub sources: &'a [Preprocessed<'a>],
    /// The line that is being translated, which an error names.
    pub line: SourceLine,
    pub scopes: Scopes<'a>,
    pub functions: Functions<'a>,
    pub frame: Frame<'a>,
    pub globals: Globals<'a>,
    pub arrays: Arrays,
    /// `None` for GL.
    pub vulkan: Option<Declarations>,
    depth: usize,
    steps: usize,
}

/// A statement outside all functions, with its line.
struct Located<'a> {
    line: SourceLine,
    global: Global<'a>,
}

impl<'a> Compiler<'a> {
    pub fn run(sources: &'a [Preprocessed<'a>], stage: Stage, given: &Source<'a>, is_listed: bool) -> Result<Shader> {
        let mut compiler = Self::new(sources, stage, given, is_listed);
        compiler.translate()?;
        compiler.builder.finish()
    }

    pub fn new(sources: &'a [Preprocessed<'a>], stage: Stage, given: &Source<'a>, is_listed: bool) -> Self {
        let mut compiler = Self {
            vulkan: None,
            builder: Builder::new(stage),
            stage,
            sources,
            line: SourceLine { file: 0, line: 0 },
            scopes: Scopes::default(),
            functions: Functions::default(),
            frame: Frame::default(),
            globals: Globals::new(given.subroutines),
            driver_packing: given.driver_packing,
            arrays: Arrays::default(),
            depth: 0,
            steps: 0,
        };
        compiler.builder.is_listed = is_listed;
        compiler
    }

    pub fn translate(&mut self) -> Result<()> {
        self.declare_globals().map_err(|error| self.locate(error))?;
        let Some(main) = self.functions.named("main").first().cloned() else {
            return invalid("it has no function `main`");
        };
        self.line = main.line;
        self.inline(&main, &[]).map_err(|error| self.locate(error))?;
        self.builder.check()?;
        self.globals.feedback.set_strides(&mut self.builder.shader.outputs);
        self.arrays.move_promoted(&mut self.builder);
        Ok(())
    }

    /// Functions come first, as a global's initialiser can call one that is defined later.
    fn declare_globals(&mut self) -> Result<()> {
        let mut declarations = Vec::new();
        for (file, source) in self.sources.iter().enumerate() {
            self.line.file = file;
            for Located { line, global } in self.parse(0..source.tokens.len(), |parser| globals(parser, file))? {
                match global {
                    Global::Function(definition) => self.functions.define(definition, line),
                    _ => declarations.push(Located { line, global }),
                }
            }
        }
        within(declarations.len(), limits::DECLARATIONS, "declarations")?;
        for Located { line, global } in declarations {
            self.line = line;
            self.declare_global(&global)?;
            self.builder.check()?;
        }
        Ok(())
    }

    /// Parses some tokens of the current source. After an error, the current line is where it was found.
    pub fn parse<T>(&mut self, range: Range<usize>, parse: impl FnOnce(&mut Parser<'a>) -> Result<T>) -> Result<T> {
        let mut parser = Parser::new(&self.sources[self.line.file], range);
        parse(&mut parser).inspect_err(|_| self.line.line = parser.line())
    }

    fn locate(&self, error: Error) -> Error {
        let mut place = format!("line {}", self.line.line + 1);
        if self.sources.len() > 1 {
            place += &format!(" of source {}", self.line.file + 1);
        }
        match error {
            Error::Invalid(fault) => Error::Invalid(format!("{place}: {fault}")),
            Error::Unsupported(feature) => Error::Unsupported(format!("{feature} ({place})")),
            Error::TooLarge { .. } => error,
        }
    }

    /// Says that what follows comes from a line of the current source.
    pub fn go_to_line(&mut self, line: u32) {
        self.line.line = line;
        self.builder.line(self.line);
    }

    /// Translates something that can hold its own kind.
    pub fn nested<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1)?;
        within(self.depth + 1, limits::GLSL_NESTING, "levels of nesting")?;
        self.depth += 1;
        let translated = translate(self);
        self.depth -= 1;
        translated
    }

    /// Counts work that the builder's own limits do not see, as it may all be folded.
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        within(self.steps, limits::GLSL_STEPS, "steps of translation")
    }

    /// The words in a type that is about to be handled one word at a time.
    pub fn afford(&mut self, of: &Type) -> Result<u32> {
        let words = of.words();
        within(words as usize, limits::PRIVATE_WORDS, "words in one value")?;
        self.spend(words as usize)?;
        Ok(words)
    }

    pub fn leaves(&mut self, name: &str, of: &Type) -> Result<Vec<Leaf>> {
        self.afford(of)?;
        let mut leaves = Vec::new();
        of.collect_leaves(name, &[], &mut leaves);
        Ok(leaves)
    }
}

fn globals<'a>(parser: &mut Parser<'a>, file: usize) -> Result<Vec<Located<'a>>> {
    let mut globals = Vec::new();
    while !parser.is_finished() {
        let line = SourceLine { file, line: parser.line() };
        globals.extend(parser.global()?.map(|global| Located { line, global }));
    }
    Ok(globals)
}
