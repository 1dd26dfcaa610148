//! As much of clang's command line as we must understand: the inputs, the output and the goal.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::cli::host;
use crate::cli::target::among;

/// Flags whose value is the next word, which must not be taken for an input or another flag.
const TAKE_A_WORD: &str = "-A -B -D -F -G -I -L -T -U -V -b -e -l -u -z -MF -MJ -MQ -MT -Xanalyzer -Xarch_device \
    -Xarch_host -Xassembler -Xclang -Xclangas -Xcuda-fatbinary -Xcuda-ptxas -Xlinker -Xopenmp-target -Xpreprocessor \
    -arch -ccc-gcc-name -ccc-install-dir -cxx-isystem -dependency-dot -dependency-file -dumpdir \
    -fdebug-compilation-dir -fmodule-implementation-of -fmodules-user-build-path -fnew-alignment -ftrapv-handler \
    -gen-cdb-fragment-path -iapinotes-modules -idirafter -iframework -iframeworkwithsysroot -imacros -imultilib \
    -include -include-pch -iprefix -iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix \
    -iwithprefixbefore -iwithsysroot -meabi -mllvm -module-dependency-dir -mthread-model -resource-dir -rpath \
    -serialize-diagnostics -specs -stdlib++-isystem -target -undefined -vfsoverlay -working-directory \
    --analyzer-output --assert --config --define-macro --dyld-prefix --for-linker --force-link --imacros --include \
    --include-directory --include-directory-after --include-prefix --include-with-prefix --include-with-prefix-after \
    --include-with-prefix-before --library-directory --no-system-header-prefix --param --prefix --rtlib \
    --serialize-diagnostics --specs --std --stdlib --sysroot --system-header-prefix --undefine-macro";

/// Flags after which clang generates no machine code, whatever else is asked.
const MAKE_NO_CODE: &str = "-E -M -MM -### -dumpmachine -dumpversion -emit-ast -emit-llvm -fsyntax-only -help \
    --analyze --dependencies --help --precompile --preprocess --user-dependencies --version";

/// How the flags begin that speak of link-time optimisation.
const LTO: [&str; 6] = [
    "-flto",
    "-fno-lto",
    "-ffat-lto-objects",
    "-funified-lto",
    "-fwhole-program-vtables",
    "-fvirtual-function-elimination",
];

/// Extensions of what clang would send through LLVM's code generator.
const SOURCES: &str = "c i C cc CC cp cpp CPP c++ C++ cxx CXX ii cppm ccm cxxm c++m iim m mi mm M mii \
    ll bc ast pcm cl clcpp cu cui hip hipi";
const ASSEMBLY_AND_HEADERS: &str = "s S sx asm h H hh hpp hxx";

/// Of several on one command line, the earliest stage wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Goal {
    NoCode,
    Assembly,
    Object,
    Link,
}

pub enum CommandWord {
    /// A flag, and its value if that is a word of its own.
    Flag(Vec<OsString>),
    Input(InputFile),
}

pub struct InputFile {
    pub path: PathBuf,
    /// From the `-x` that is in force.
    language: Option<OsString>,
}

/// `-c`, `-S`, `-o`, `-x` and `-flto` are taken out of the words, which keep their order.
pub struct Invocation {
    pub goal: Goal,
    pub output: Option<PathBuf>,
    /// Whether `-flto` is in force.
    pub lto: bool,
    /// Whether any flag about it was given, which clang must not see.
    pub mentions_lto: bool,
    pub words: Vec<CommandWord>,
}

impl Invocation {
    pub fn parse(words: Vec<OsString>) -> Result<Self, String> {
        let mut this = Self { goal: Goal::Link, output: None, lto: false, mentions_lto: false, words: Vec::new() };
        let (mut words, mut language, mut only_inputs) = (words.into_iter(), None, false);
        while let Some(word) = words.next() {
            let name = &*word.to_string_lossy();
            let mut next = || words.next().ok_or_else(|| format!("a value must follow '{name}'"));
            let after = |length: usize| host::os_string(&word.as_encoded_bytes()[length..]);
            match name {
                "" => {}
                _ if only_inputs || name == "-" || !name.starts_with('-') => {
                    let language = language.clone().filter(|language| language != "none");
                    this.words.push(CommandWord::Input(InputFile { path: word.into(), language }));
                }
                "--" => only_inputs = true,
                "-c" | "--compile" => this.goal = this.goal.min(Goal::Object),
                "-S" | "--assemble" => this.goal = this.goal.min(Goal::Assembly),
                "-o" | "--output" => this.output = Some(next()?.into()),
                "-x" | "--language" => language = Some(next()?),
                _ if LTO.iter().any(|start| name.starts_with(start)) => {
                    this.lto = matches!(name.split('=').next(), Some("-flto")) || this.lto && name != "-fno-lto";
                    this.mentions_lto = true;
                }
                _ if name.starts_with("--output=") => this.output = Some(after("--output=".len()).into()),
                _ if name.starts_with("--language=") => language = Some(after("--language=".len())),
                _ if name.starts_with("-o") => this.output = Some(after(2).into()),
                _ if name.starts_with("-x") => language = Some(after(2)),
                _ => {
                    if among(MAKE_NO_CODE, name) || name.trim_start_matches('-').starts_with("print-") {
                        this.goal = Goal::NoCode;
                    }
                    let value = among(TAKE_A_WORD, name).then(next).transpose()?;
                    this.words.push(CommandWord::Flag([word.clone()].into_iter().chain(value).collect()));
                }
            }
        }
        Ok(this)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        self.words.iter().filter_map(|word| if let CommandWord::Input(input) = word { Some(input) } else { None })
    }

    fn flag_groups(&self) -> impl Iterator<Item = &[OsString]> {
        self.words.iter().filter_map(|word| if let CommandWord::Flag(words) = word { Some(&words[..]) } else { None })
    }

    /// Every flag, with its value.
    pub fn flags(&self) -> impl Iterator<Item = &OsString> {
        self.flag_groups().flatten()
    }

    /// The first word of every flag.
    fn names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.flag_groups().map(|words| words[0].to_string_lossy())
    }

    /// Whether any flag starts in one of these ways.
    pub fn has(&self, starts: &[&str]) -> bool {
        self.names().any(|name| starts.iter().any(|start| name.starts_with(start)))
    }

    pub fn last(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Cow<'_, str>> {
        self.names().filter(|name| is_wanted(name)).last()
    }

    /// Whether `-fthing` or `-fthing=value` is given, and no later flag says the opposite or `-fthing=none`.
    pub fn is_on(&self, flag: &str) -> bool {
        let (kind, thing) = flag.split_at(2);
        let opposite = thing.strip_prefix("no-").map_or(format!("{kind}no-{thing}"), |thing| format!("{kind}{thing}"));
        let is_flag = |name: &str| name.split('=').next() == Some(flag);
        self.last(|name| is_flag(name) || name == opposite)
            .is_some_and(|name| is_flag(&name) && !name.ends_with("=none"))
    }

    pub fn target(&self) -> Option<String> {
        let named = |words: &[OsString]| match words {
            [flag, triple] if flag == "-target" => Some(triple.to_string_lossy().into()),
            _ => words[0].to_str()?.strip_prefix("--target=").map(String::from),
        };
        self.flag_groups().filter_map(named).last()
    }

    /// What GCC would give its assembler, less the flags that ask for debug information or a listing.
    pub fn assembler_flags(&self) -> impl Iterator<Item = OsString> {
        let passed = self.flag_groups().flat_map(|words| match (words[0].as_encoded_bytes(), &words[1..]) {
            (b"-Xassembler", value) => value.to_vec(),
            ([b'-', b'W', b'a', b',', list @ ..], _) => list.split(|&byte| byte == b',').map(host::os_string).collect(),
            (b"-I-", _) => Vec::new(),
            ([b'-', b'I', ..], _) => words.to_vec(),
            _ => Vec::new(),
        });
        passed.filter(|flag| !matches!(flag.as_encoded_bytes(), [b'-', b'g' | b'a', ..] | [b'-', b'-', b'g', ..]))
    }

    /// The values of a flag such as `-L`, whether they are joined to it or follow it.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = OsString> {
        self.flag_groups().filter_map(move |words| match words[0].as_encoded_bytes().strip_prefix(flag.as_bytes())? {
            [] => words.get(1).cloned(),
            joined => Some(host::os_string(joined)),
        })
    }

    pub fn output_words(&self) -> impl Iterator<Item = &OsStr> {
        self.output.iter().flat_map(|path| ["-o".as_ref(), path.as_os_str()])
    }
}

impl InputFile {
    fn extension_is(&self, list: &str) -> bool {
        self.path.extension().is_some_and(|extension| among(list, &extension.to_string_lossy()))
    }

    /// Whether it goes through a front end and then icefold.
    pub fn is_source(&self) -> bool {
        match self.language.as_deref().map(OsStr::to_string_lossy) {
            Some(language) => !language.starts_with("assembler") && !language.contains("-header"),
            None => self.extension_is(SOURCES),
        }
    }

    pub fn is_for_linker(&self) -> bool {
        self.language.is_none() && !self.is_source() && !self.extension_is(ASSEMBLY_AND_HEADERS)
    }

    /// Its path, in a form that is not taken for a flag.
    pub fn operand(&self) -> PathBuf {
        let looks_like_flag =
            self.path.as_os_str().as_encoded_bytes().starts_with(b"-") && self.path.as_os_str() != "-";
        if looks_like_flag { Path::new(".").join(&self.path) } else { self.path.clone() }
    }

    /// How to name it to clang, without changing the language of later inputs.
    pub fn words(&self) -> Vec<OsString> {
        vec!["-x".into(), self.language.clone().unwrap_or("none".into()), self.operand().into()]
    }

    /// Its name in the current folder, with another extension.
    pub fn local_name(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}
