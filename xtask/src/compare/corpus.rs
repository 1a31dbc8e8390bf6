//! The published crates whose assembly is compared, with the flags that their own builds use.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::{scratch, tools};

/// Some files of one crate.
struct Suite {
    name: &'static str,
    /// The crate and its version.
    package: (&'static str, &'static str),
    files: &'static [&'static str],
    /// Files that only others include, or that the crate does not build.
    skipped: &'static [&'static str],
    /// The `config.asm` that the crate's build script writes.
    config: &'static str,
    flags: &'static str,
    /// Each output format with its own flags.
    formats: &'static [(&'static str, &'static str)],
}

const RAV1E_CONFIG: &str = "%pragma preproc sane_empty_expansion true\n%define private_prefix rav1e\n\
    %define ARCH_X86_32 0\n%define ARCH_X86_64 1\n%define PIC 1\n%define STACK_ALIGNMENT 16\n%define HAVE_AVX512ICL 1\n";
const RAV1D_CONFIG: &str = "%define private_prefix dav1d\n%define PIC 1\n%define STACK_ALIGNMENT 16\n\
    %define FORCE_VEX_ENCODING 0\n";

const SUITES: &[Suite] = &[
    Suite {
        name: "aws-lc",
        package: ("aws-lc-sys", "0.48.0"),
        files: &["aws-lc/generated-src/win-x86_64/**/*.asm"],
        skipped: &[],
        config: "",
        flags: "-Iaws-lc/include -Igenerated-include",
        formats: &[("win64", "")],
    },
    Suite {
        name: "aws-lc-x86",
        package: ("aws-lc-sys", "0.48.0"),
        files: &["aws-lc/generated-src/win-x86/**/*.asm"],
        skipped: &[],
        config: "",
        flags: "-Iaws-lc/include -Igenerated-include",
        formats: &[("win32", "")],
    },
    Suite {
        name: "isa-l",
        package: ("isal-sys", "0.5.3"),
        files: &["isa-l/[cemr]*/*.asm", "isa-l/igzip/*.asm"],
        skipped: &[
            "*/*data_struct*",
            "*/igzip_decode_block_stateless.asm",
            "*/igzip_update_histogram.asm",
            "*_i32.asm",
        ],
        config: "",
        flags: "-Iisa-l/include -DHAVE_AS_KNOWS_AVX512 -DAS_FEATURE_LEVEL=10",
        formats: &[("elf64", ""), ("win64", "")],
    },
    Suite {
        name: "mozjpeg",
        package: ("mozjpeg-sys", "2.2.4-beta.1"),
        files: &["vendor/simd/x86_64/*.asm"],
        skipped: &["*ext-*"],
        config: "",
        flags: "-Ivendor/simd/nasm -DPIC -D__x86_64__",
        formats: &[("elf64", "-DELF"), ("win64", "-DWIN64"), ("macho64", "-DMACHO")],
    },
    Suite {
        name: "mozjpeg-x86",
        package: ("mozjpeg-sys", "2.2.4-beta.1"),
        files: &["vendor/simd/i386/*.asm"],
        skipped: &["*ext-*"],
        config: "",
        flags: "-Ivendor/simd/nasm -DPIC",
        formats: &[("elf32", "-DELF"), ("win32", "-DWIN32"), ("macho32", "-DMACHO")],
    },
    Suite {
        name: "openh264",
        package: ("openh264-sys2", "0.9.9"),
        files: &["upstream/codec/**/*.asm"],
        skipped: &["*/asm_inc.asm"],
        config: "",
        flags: "-Iupstream/codec/common/x86",
        formats: &[
            ("elf64", "-DUNIX64"),
            ("elf32", "-DX86_32"),
            ("win64", "-DWIN64"),
            ("macho64", "-DUNIX64 -DPREFIX"),
        ],
    },
    Suite {
        name: "ring",
        package: ("ring", "0.17.14"),
        files: &["pregenerated/*-nasm.asm"],
        skipped: &[],
        config: "",
        flags: "-Iinclude -Ipregenerated",
        formats: &[("win64", "")],
    },
    Suite {
        name: "rav1e",
        package: ("rav1e", "0.8.1"),
        files: &["src/x86/*.asm"],
        skipped: &["*/filmgrain*", "*/loopfilter*", "*/msac.asm"],
        config: RAV1E_CONFIG,
        flags: "-Isrc",
        formats: &[("elf64", ""), ("win64", ""), ("macho64", "-DPREFIX")],
    },
    Suite {
        name: "rav1d",
        package: ("rav1d", "1.1.0"),
        files: &["src/x86/*.asm"],
        skipped: &["*/filmgrain_common.asm"],
        config: RAV1D_CONFIG,
        flags: "-Isrc",
        formats: &[("elf64", "-DARCH_X86_32=0 -DARCH_X86_64=1"), ("elf32", "-DARCH_X86_32=1 -DARCH_X86_64=0")],
    },
];

/// One run of an assembler.
pub struct Job {
    /// The suite and the format, as in `rav1e/elf64`.
    pub group: String,
    /// Where the assembler runs.
    pub folder: PathBuf,
    pub flags: Vec<String>,
    pub source: PathBuf,
}

/// The name of every group.
pub fn groups() -> Vec<String> {
    SUITES.iter().flat_map(|suite| suite.formats.iter().map(|(format, _)| format!("{}/{format}", suite.name))).collect()
}

/// The jobs of the suites and groups in `names`.
pub fn jobs(names: &[impl AsRef<str>]) -> Result<Vec<Job>> {
    let selects = |name: &str, group: &str| Path::new(group).starts_with(name);
    for name in names.iter().map(AsRef::as_ref) {
        ensure!(groups().iter().any(|group| selects(name, group)), "`{name}` is not among {}", groups().join(", "));
    }
    let mut jobs = Vec::new();
    for suite in SUITES {
        for (format, own_flags) in suite.formats {
            let group = format!("{}/{format}", suite.name);
            if !names.iter().any(|name| selects(name.as_ref(), &group)) {
                continue;
            }
            let folder = suite.download()?;
            for source in suite.sources(&folder)? {
                let beside = source.parent().unwrap_or(&source).display();
                let flags = format!("-f{format} {own_flags} {} -I{beside} -I../..", suite.flags);
                let flags = flags.split_whitespace().map(String::from).collect();
                jobs.push(Job { group: group.clone(), folder: folder.clone(), flags, source });
            }
        }
    }
    Ok(jobs)
}

impl Suite {
    /// Unpacks the crate, and returns its folder. `config.asm` lies two levels above.
    fn download(&self) -> Result<PathBuf> {
        let (name, version) = self.package;
        let home = tools::work_folder("compare")?.join(format!("{name}-{version}"));
        let dependency = format!("[dependencies]\n{name} = {{ version = \"={version}\", default-features = false }}\n");
        let shell = scratch::create(&home, &dependency, &[("src/lib.rs", ""), ("config.asm", self.config)])?;
        let folder = home.join("vendor").join(name);
        // Cargo writes the checksums last.
        if !folder.join(".cargo-checksum.json").exists() {
            cmd!(shell, "cargo vendor --quiet --respect-source-config").quiet().ignore_stdout().run()?;
        }
        Ok(folder)
    }

    fn sources(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let skipped = self.skipped.iter().map(|pattern| glob::Pattern::new(pattern)).collect::<Result<Vec<_>, _>>()?;
        let mut sources = Vec::new();
        for pattern in self.files {
            for path in glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy())))? {
                sources.push(path?.strip_prefix(folder)?.to_owned());
            }
        }
        sources.retain(|source| !skipped.iter().any(|pattern| pattern.matches_path(source)));
        ensure!(!sources.is_empty(), "{} has none of the files {:?}", folder.display(), self.files);
        Ok(sources)
    }
}
