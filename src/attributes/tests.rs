//! Holds the rows against the lists in LLVM's headers, of every version that is installed.

use std::fs;
use std::path::PathBuf;

use regex_lite::Regex;

use super::metadata::METADATA_KINDS;
use super::module_flags::MODULE_FLAGS;
use super::strings::STRINGS;
use super::table::Rows;
use super::{FUNCTION_KEYWORDS, PARAMETER_KEYWORDS};

/// `LLVM_INCLUDE` names one more folder.
fn headers(file: &str) -> Vec<String> {
    let installed = (14..=23).map(|version| PathBuf::from(format!("/usr/include/llvm-{version}")));
    let folders = installed.chain(std::env::var_os("LLVM_INCLUDE").map(PathBuf::from));
    let found: Vec<_> = folders.filter_map(|folder| fs::read_to_string(folder.join("llvm").join(file)).ok()).collect();
    assert!(!found.is_empty(), "LLVM's headers are missing; install llvm-22-dev");
    found
}

fn matches<const N: usize>(file: &str, pattern: &str) -> Vec<[String; N]> {
    let (texts, pattern) = (headers(file), Regex::new(pattern).unwrap());
    let all = texts.iter().flat_map(|text| pattern.captures_iter(text));
    let all: Vec<_> = all.map(|found| found.extract::<N>().1.map(str::to_owned)).collect();
    assert!(all.len() > 5, "{file} has changed its form");
    all
}

#[test]
fn every_keyword_has_a_row_wherever_it_may_stand() {
    let keywords =
        matches("IR/Attributes.td", r#"def \w+\s*:\s*(?:Enum|Int|Type|ConstantRange\w*)Attr<"(\w+)"([^>]*)>"#);
    let missing = keywords.iter().filter(|[name, places]| {
        places.contains("FnAttr") && FUNCTION_KEYWORDS.named(name.as_bytes()).is_none()
            || (places.contains("ParamAttr") || places.contains("RetAttr"))
                && PARAMETER_KEYWORDS.named(name.as_bytes()).is_none()
    });
    assert_eq!(missing.map(|[name, _]| name.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_code_of_bitcode_leads_to_its_keyword() {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let records = matches::<2>("IR/Attributes.td", r#"def (\w+)\s*:\s*\w+Attr<"(\w+)""#);
    for [kind, code] in matches("Bitcode/LLVMBitCodes.h", r"ATTR_KIND_(\w+) = (\d+)") {
        let code = code.parse().unwrap();
        let rows =
            [FUNCTION_KEYWORDS.coded(code).map(|row| row.name), PARAMETER_KEYWORDS.coded(code).map(|row| row.name)];
        assert!(rows != [None; 2], "no row has the code of {kind}");
        for name in rows.into_iter().flatten() {
            let by_record = records.iter().any(|[record, keyword]| keyword == name && plain(record) == plain(&kind));
            assert!(by_record || plain(name) == plain(&kind), "'{name}' has the code of {kind}");
        }
    }
}

#[test]
fn every_string_attribute_that_llvm_lists_has_a_row() {
    let keys = matches("IR/Attributes.td", r#":\s*(?:StrBool|ComplexStr)Attr<"([^"]+)""#);
    let missing = keys.iter().filter(|[key]| STRINGS.named(key.as_bytes()).is_none());
    assert_eq!(missing.map(|[key]| key.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_fixed_kind_of_metadata_has_a_row() {
    let kinds = matches("IR/FixedMetadataKinds.def", r#"\(MD_\w+,\s*"([^"]+)""#);
    let missing = kinds.iter().filter(|[kind]| METADATA_KINDS.named(kind.as_bytes()).is_none());
    assert_eq!(missing.map(|[kind]| kind.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_row_hides_another() {
    fn check<T>(table: &Rows<T>) {
        for row in table.rows {
            assert!(table.named(row.name.as_bytes()).is_some_and(|found| std::ptr::eq(found, row)), "{}", row.name);
        }
    }
    check(&FUNCTION_KEYWORDS);
    check(&PARAMETER_KEYWORDS);
    check(&STRINGS);
    check(&METADATA_KINDS);
    check(&MODULE_FLAGS);
}
