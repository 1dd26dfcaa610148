//! What gdb shows of built modules.

use std::path::PathBuf;
use std::process::Command;

use icefold::{Encoding, FileType, Module, ModuleBuilder, OptLevel, Options, Type};

/// Runs the commands at each level, and looks for the lines in what gdb prints.
fn check_session(module: &Module, name: &str, commands: &[&str], lines: &[&str]) {
    for level in [OptLevel::O0, OptLevel::O2] {
        let executable = module.compile(&Options::new().opt_level(level).file_type(FileType::Executable)).unwrap();
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        let session = r#"cat > "$0" && chmod +x "$0" && gdb -batch -nx "$@" "$0" 2>&1"#;
        let mut gdb = Command::new("sh");
        gdb.args(["-c", session]).arg(path).args(commands.iter().flat_map(|command| ["-ex", command]));
        let shown = String::from_utf8(crate::programs::feed(&mut gdb, &executable).stdout).unwrap();
        for line in lines {
            assert!(shown.contains(line), "at {level:?}, gdb does not show '{line}':\n{shown}");
        }
    }
}

pub fn gdb_follows_the_example_language() {
    let commands =
        ["break primes.tiny:7 if divisor == 5", "run", "backtrace", "up", "info locals", "down", "delete", "finish"];
    let lines = ["is_prime (n=10000000001) at primes.tiny:7", "found = 0", "Value returned is $1 = 0"];
    check_session(&crate::programs::example_module(), "debugged-primes", &commands, &lines);
}

pub fn gdb_shows_memory_and_data() {
    let mut m = ModuleBuilder::new();
    let (int, letter) =
        (m.basic_source_type("Int", 4, Encoding::Signed), m.basic_source_type("Letter", 1, Encoding::Character));
    let node = m.struct_source_type("Node", 8);
    let link = m.pointer_source_type(node);
    m.add_source_member(node, "next", 0, link);
    m.add_source_member(node, "weight", 4, int);
    let (word, data) = (m.array_source_type(letter, 3), m.data("word_data", b"abc", 3, 1));
    m.name_data(data, "word", word, "list.lang", 1);

    let main = m.function("main", &[], Type::I32);
    let mut f = m.define(main);
    f.source_position("list.lang", 3, 1);
    let ring = f.stack_slot(8, 4);
    f.name_memory(ring, "ring", node);
    let (one, weight) = (f.int(Type::I32, 1), f.int(Type::I32, -7));
    let second = f.element(ring, one, 4);
    f.store(ring, ring);
    f.store(weight, second);
    f.source_position("list.lang", 4, 1);
    f.ret(Some(one));
    f.finish();
    let commands = ["break list.lang:4", "run", "print ring.next->next->weight", "print word", "whatis ring.next"];
    check_session(&m.finish().unwrap(), "debugged-ring", &commands, &["$1 = -7", "$2 = \"abc\"", "Node *"]);
}
