//! `build_version`: the system that an object is for, which Apple's linker holds against the program's.

use object::macho;

use super::error::MachoError;
use super::records::BuildVersionCommand;
use crate::diagnostic::{Problem, nearest};
use crate::format::error::show;
use crate::format::words::split_before;

const PLATFORMS: [(&str, u32); 12] = [
    ("macos", macho::PLATFORM_MACOS),
    ("ios", macho::PLATFORM_IOS),
    ("tvos", macho::PLATFORM_TVOS),
    ("watchos", macho::PLATFORM_WATCHOS),
    ("bridgeos", macho::PLATFORM_BRIDGEOS),
    ("macCatalyst", macho::PLATFORM_MACCATALYST),
    ("iossimulator", macho::PLATFORM_IOSSIMULATOR),
    ("tvossimulator", macho::PLATFORM_TVOSSIMULATOR),
    ("watchossimulator", macho::PLATFORM_WATCHOSSIMULATOR),
    ("driverkit", macho::PLATFORM_DRIVERKIT),
    ("xros", macho::PLATFORM_XROS),
    ("xrsimulator", macho::PLATFORM_XROSSIMULATOR),
];

pub(super) fn of_macos([major, minor, patch]: [u8; 3]) -> BuildVersionCommand {
    let oldest_system = pack(major.into(), minor, patch);
    BuildVersionCommand { platform: macho::PLATFORM_MACOS, oldest_system, ..Default::default() }
}

/// Reads `macos, 11, 0` or `ios, 15, 2, 1 sdk_version 17, 0`.
pub(super) fn parse(arguments: &[u8]) -> Result<BuildVersionCommand, Problem> {
    let (name, versions) = split_before(arguments, |byte| byte == b',');
    let Some(&(_, platform)) = PLATFORMS.iter().find(|known| known.0.as_bytes().eq_ignore_ascii_case(name)) else {
        let suggestion = nearest(name, PLATFORMS.iter().map(|known| known.0.as_bytes()));
        return Err(Problem::error(MachoError::UnknownPlatform { name: show(name) }).suggest(suggestion));
    };
    let versions = show(versions.get(1..).unwrap_or_default()).to_ascii_lowercase();
    let (system, sdk) = versions.split_once("sdk_version").unwrap_or((&versions, "0, 0"));
    let (oldest_system, sdk) = version(system).zip(version(sdk)).ok_or(Problem::error(MachoError::BuildVersion))?;
    Ok(BuildVersionCommand { platform, oldest_system, sdk, tool_count: 0 })
}

fn version(text: &str) -> Option<u32> {
    let mut parts = text.splitn(3, ',').map(str::trim);
    Some(pack(parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next().unwrap_or("0").parse().ok()?))
}

fn pack(major: u16, minor: u8, patch: u8) -> u32 {
    u32::from(major) << 16 | u32::from(minor) << 8 | u32::from(patch)
}
