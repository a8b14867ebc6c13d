//! Reads profiles from files: raw ones as the probes leave them, and saved ones.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use contract_prof_runtime::probe::layout::EXTENSION;

use super::estimate::{Estimate, Estimator};
use super::executable::{Executable, Finder};
use super::raw::{self, RawError, RawProfile};
use super::sites::Sites;
use super::watch::Seen;
use super::{Context, OTHER_SOURCES, Profile, apportion};
use crate::formats;

impl Profile {
    /// Reads the raw files that a run left in `folder`. A run that evaluated no check leaves
    /// none, and no folder. The caller empties the folder before each run.
    pub fn collect(folder: &Path, context: Context) -> Result<Self> {
        Self::collect_seen(folder, &HashMap::new(), context)
    }

    /// The same for a run that was watched.
    pub(super) fn collect_seen(
        folder: &Path,
        seen: &HashMap<PathBuf, Seen>,
        context: Context,
    ) -> Result<Self> {
        let mut reader = Reader::new(context);
        if folder.exists() {
            for file in raw::files_in(folder)? {
                reader.read(&file, Origin::ThisRun(seen.get(&file)))?;
            }
        }
        reader.finish()
    }

    /// Reads and adds up `paths`: raw files, folders of them, and profiles saved as JSON. One that
    /// is damaged, or of other sources, is an error that names it. None is counted twice.
    pub fn read(paths: &[PathBuf], context: Context) -> Result<Self> {
        let mut reader = Reader::new(context);
        let mut seen = BTreeSet::new();
        for path in paths {
            let files = if path.is_dir() {
                raw::files_in(path)?
            } else {
                vec![path.clone()]
            };
            ensure!(
                !files.is_empty(),
                "`{}` holds no profile: no name in it ends in `.{EXTENSION}`",
                path.display()
            );
            for file in files {
                if seen.insert(file.canonicalize().with_context(|| cannot_use(&file))?) {
                    reader.read(&file, Origin::Elsewhere)?;
                }
            }
        }
        reader.finish()
    }

    /// Parses a profile that was saved as JSON.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let format = formats::version_of(bytes).context(RawError::NotAProfile)?;
        ensure!(
            format == Self::FORMAT,
            "it has format {format}, and this version reads format {}",
            Self::FORMAT
        );
        serde_json::from_slice(bytes).context(RawError::NotAProfile)
    }
}

fn cannot_use(path: &Path) -> String {
    format!("cannot use the profile `{}`", path.display())
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    /// Programs that the command has just built and run. They carry no fingerprint.
    ThisRun(Option<&'a Seen>),
    Elsewhere,
}

struct Reader<'a> {
    context: Context<'a>,
    finder: Finder<'a>,
    /// Those of this run, each with its start from the Unix epoch.
    simultaneous: Vec<(u64, Profile)>,
    total: Profile,
}

impl<'a> Reader<'a> {
    fn new(context: Context<'a>) -> Self {
        Self {
            context,
            finder: Finder::new(context.executables),
            simultaneous: Vec::new(),
            total: Profile::empty(context.sources),
        }
    }

    fn read(&mut self, file: &Path, origin: Origin) -> Result<()> {
        let bytes = fs::read(file).with_context(|| cannot_use(file))?;
        self.add(&bytes, origin).with_context(|| cannot_use(file))
    }

    fn add(&mut self, bytes: &[u8], origin: Origin) -> Result<()> {
        match origin {
            Origin::ThisRun(_) if RawProfile::was_never_begun(bytes) => {
                self.total.notes.push(INCOMPLETE.to_owned());
            }
            Origin::ThisRun(_) => {
                let raw = RawProfile::decode(bytes)?;
                if raw.sources.is_empty() || raw.sources == self.context.sources {
                    let profile = self.resolve(&raw, origin);
                    self.simultaneous.push((raw.first_ns, profile));
                }
            }
            Origin::Elsewhere if RawProfile::has_magic(bytes) => {
                let raw = RawProfile::decode(bytes)?;
                match raw.sources.as_str() {
                    "" => bail!("it does not say what sources it is of; use `build --probed`"),
                    sources => ensure!(sources == self.context.sources, OTHER_SOURCES),
                }
                let profile = self.resolve(&raw, origin);
                self.total.append(profile)?;
            }
            Origin::Elsewhere => self.total.append(Profile::from_json(bytes)?)?,
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Profile> {
        let starts = self.simultaneous.iter().map(|&(start_ns, _)| start_ns);
        let first_ns = starts.min().unwrap_or(0);
        for (start_ns, mut profile) in self.simultaneous {
            profile.delay(start_ns - first_ns);
            self.total.absorb(profile);
        }
        self.total.tidy();
        Ok(self.total)
    }

    /// Turns addresses into call sites, and samples into estimates.
    fn resolve(&self, raw: &RawProfile, origin: Origin) -> Profile {
        let estimator = match origin {
            Origin::ThisRun(seen) => Estimator::new(raw, seen),
            Origin::Elsewhere => Estimator::new(raw, None),
        };
        let mut profile = Profile {
            cpu_ns: raw.cpu_ns,
            probe_ns: estimator.probes_ns() as u64,
            wall_ns: raw.wall_ns,
            resolution_ns: raw.clock_ns / 2,
            spans: raw.spans.clone(),
            ..Profile::empty(self.context.sources)
        };
        if raw.incomplete {
            profile.notes.push(INCOMPLETE.to_owned());
        }
        let image = self.finder.find(&raw.executable, &raw.build_id);
        let executable = || image.as_deref().and_then(Executable::parse);
        // In this run, one that is gone was a doctest, which rustdoc deletes.
        if matches!(origin, Origin::Elsewhere) && !raw.build_id.is_empty() && executable().is_none()
        {
            profile.notes.push(format!(
                "The call sites in `{}` are not known, because that build of it was not found.",
                raw.executable.display()
            ));
        }
        let inventory = self.context.inventory;
        let times = Vec::from_iter(raw.checks.values().map(|it| estimator.time_of(it)));
        let times = Estimate::within(times, profile.run_ns());
        let checks = Vec::from_iter(raw.checks.iter().zip(times));
        let ids = raw
            .checks
            .iter()
            .flat_map(|(&id, it)| it.indices.iter().map(move |&at| (at, id)))
            .collect();
        let inside = raw
            .checks
            .iter()
            .map(|(&id, it)| (id, apportion::inside(it, &ids)));
        profile.inside = inside.filter(|it| !it.1.is_empty()).collect();
        let parts = crate::parallel::map_parts(&checks, |checks| {
            let mut sites = executable().map(|executable| Sites::new(executable, raw, inventory));
            Vec::from_iter(checks.iter().map(|&((&id, check), time)| {
                let callers_of = |stack: &_| match (&mut sites, inventory.check(id)) {
                    (Some(sites), Some(check)) => sites.callers_of(check, stack),
                    _ => Vec::new(),
                };
                let claims = estimator.claims(check);
                (
                    id,
                    apportion::check_profile(check, time, &claims, callers_of),
                )
            }))
        });
        profile.checks = parts.into_iter().flatten().collect();
        profile
    }
}

const INCOMPLETE: &str = "A program could not write all of its profile, so some counts may be too \
                          low; check the free disk space and the limits on files.";
