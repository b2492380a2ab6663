//! The compiler that a header is laid out for: GCC, on x86-64 Linux unless the options say otherwise.

use sniff_spec::ast::Endian;

use crate::Options;

/// How many bytes C's `long` and pointers take. An `int` has 4, and each number is aligned to its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DataModel {
    /// 8 and 8, as on 64-bit Linux and macOS.
    #[default]
    Lp64,
    /// 4 and 8, as on 64-bit Windows.
    Llp64,
    /// 4 and 4, as on 32-bit Windows and ARM.
    Ilp32,
}

impl DataModel {
    pub(super) fn long(self) -> u64 {
        if self == Self::Lp64 { 8 } else { 4 }
    }

    pub(super) fn pointer(self) -> u64 {
        if self == Self::Ilp32 { 4 } else { 8 }
    }
}

/// What every compiler defines, and words that do not change a layout.
const MACROS: &str = "__STDC__=1 __STDC_HOSTED__=1 __STDC_VERSION__=201710L __GNUC__=12 __GNUC_MINOR__=2 __CHAR_BIT__=8 \
    __SIZEOF_INT__=4 __SIZEOF_SHORT__=2 __SIZEOF_LONG_LONG__=8 __INT_MAX__=0x7fffffff __FLT_EVAL_METHOD__=0 \
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __WCHAR_TYPE__=int __SIZE_TYPE__=size_t \
    __signed__=signed __signed=signed __int8=char __int16=short __int32=int __packed=__attribute__((packed))";
const LINUX_MACROS: &str =
    "__linux__=1 __unix__=1 __ELF__=1 __x86_64__=1 __LP64__=1 _LP64=1 __SIZEOF_INT128__=16";

/// The text that is read before any header.
pub(super) fn prelude(options: &Options) -> String {
    let model = options.model.unwrap_or_default();
    let order = if options.endian == Some(Endian::Big) { 4321 } else { 1234 };
    let (long, pointer) = (model.long(), model.pointer());
    let sizes = format!("__BYTE_ORDER__={order} __SIZEOF_LONG__={long} __SIZEOF_POINTER__={pointer}");
    let system = if model == DataModel::Lp64 { LINUX_MACROS } else { "" };
    let all = [MACROS, system, &sizes].into_iter().flat_map(str::split_whitespace);
    let define = |text: &str| {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        format!("#define {name} {value}\n")
    };
    all.chain(options.defines.iter().map(String::as_str)).map(define).collect()
}

/// What matters of a header that comes with compilers, for when it is not found. Their types are known anyway.
pub(super) fn standard_header(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    if let Some(packing) = regex!(r"^pshpack(\d+)\.h$").captures(&name) {
        return Some(format!("#pragma pack(push, {})", &packing[1]));
    }
    let known = regex!(
        r"^(?:c?(?:std\w+|inttypes|limits|float|string|assert|math|time|wchar|uchar)|sys/types|windows|array|vector)(?:\.h)?$"
    );
    if name == "poppack.h" {
        Some("#pragma pack(pop)".to_owned())
    } else {
        known.is_match(&name).then(String::new)
    }
}

/// The C words for a type that standard headers or Windows declare, if its name does not tell its size.
pub(super) fn standard_type(name: &str, model: DataModel) -> Option<&'static str> {
    let is_wide = model == DataModel::Llp64;
    Some(match name {
        "size_t" | "uintptr_t" => {
            if is_wide {
                "unsigned long long"
            } else {
                "unsigned long"
            }
        }
        "ssize_t" | "ptrdiff_t" | "intptr_t" => {
            if is_wide {
                "long long"
            } else {
                "long"
            }
        }
        "wchar_t" if model == DataModel::Lp64 => "int",
        "WORD" | "WCHAR" | "char16_t" => "unsigned short",
        "wchar_t" if is_wide => "unsigned short",
        "UINT" | "ULONG" | "char32_t" | "uint" | "u_int" => "unsigned",
        "INT" | "LONG" | "BOOL" => "int",
        "SHORT" => "short",
        "CHAR" => "char",
        "BOOLEAN" => "unsigned char",
        _ => return None,
    })
}
