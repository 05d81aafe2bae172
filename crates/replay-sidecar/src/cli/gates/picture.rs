//! The gate on a frame's last picture, which the `cpu` device draws the same on any machine.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader},
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rdc_protocol::{Command, Reply};
use rdc_session::Session;
use rdc_views::{
    diff::{Difference, TargetImage},
    text::count,
    texture::Picture,
};

use super::{
    doubts::Doubts,
    outputs::{self, Content},
    verdict::{Gate, GateKind, Verdict},
};
use crate::cli::{input::Input, replayer::Replayer};

const NAME: &str = "picture";

#[derive(clap::Args)]
#[group(id = "picture_flags")]
pub struct PictureFlags {
    /// Hold the frame's picture to this PNG, or to NAME.png in this folder for each capture NAME.rdc
    #[arg(long, value_name = "PNG|DIR")]
    reference: Option<PathBuf>,
    /// Write the reference from this frame
    #[arg(long, requires = "reference")]
    update_reference: bool,
    /// A pixel differs if a channel is off by more than this, of 255
    #[arg(long, value_name = "LEVELS", default_value_t = 0, requires = "reference")]
    tolerance: u8,
    /// How many pixels may differ: 100, or 0.5%
    #[arg(long, value_name = "N[%]", default_value = "0", requires = "reference")]
    max_pixels: Pixels,
    /// Where a picture that fails is saved, as NAME.actual.png and NAME.difference.png
    #[arg(long, value_name = "DIR", default_value = ".", requires = "reference")]
    out: PathBuf,
}

#[derive(Clone, Copy)]
enum Pixels {
    Count(u64),
    Percent(f64),
}

impl FromStr for Pixels {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.parse(), text.strip_suffix('%').and_then(|number| number.trim().parse().ok())) {
            (Ok(count), _) => Ok(Self::Count(count)),
            (_, Some(percent @ 0.0..=100.0)) => Ok(Self::Percent(percent)),
            _ => Err("it takes a whole number such as 100, or a share of the picture such as 0.5%"),
        }
    }
}

impl Pixels {
    fn of(self, whole: u64) -> u64 {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => (whole as f64 * percent / 100.0) as u64,
        }
    }
}

impl PictureFlags {
    pub fn is_given(&self) -> bool {
        self.reference.is_some()
    }

    /// Fails unless each capture has a reference of its own.
    pub fn require_distinct(&self, inputs: &[Input]) -> Result<()> {
        let mut owners = HashMap::new();
        for input in inputs {
            let Some(reference) = self.reference_of(input) else { return Ok(()) };
            // Many file systems ignore case.
            if let Some(other) = owners.insert(reference.to_string_lossy().to_lowercase(), &input.file) {
                bail!(
                    "{} and {} would share the reference {}. Give --reference a folder, and the captures different names",
                    other.display(),
                    input.file.display(),
                    reference.display()
                );
            }
        }
        Ok(())
    }

    /// `None` if there is no reference to hold the picture to.
    pub fn gate(&self, input: &Input, session: &Session, replayer: &mut Replayer, doubts: &Doubts) -> Option<Gate> {
        let reference = self.reference_of(input)?;
        let gate = draw(session, replayer, doubts).and_then(|actual| {
            if self.update_reference { update(&reference, &actual) } else { self.compare(input, &reference, actual) }
        });
        Some(gate.unwrap_or_else(|cause| Gate::unchecked(GateKind::Picture, NAME, &cause)))
    }

    fn reference_of(&self, input: &Input) -> Option<PathBuf> {
        let given = self.reference.as_ref()?;
        let is_file =
            given.is_file() || !given.is_dir() && given.extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));
        Some(if is_file { given.clone() } else { given.join(file_name(input, "png")) })
    }

    fn compare(&self, input: &Input, path: &Path, actual: Picture) -> Result<Gate> {
        let save = |kind: &str, picture: &Picture| {
            let saved = self.out.join(file_name(input, kind));
            ensure!(!same_file::is_same_file(&saved, path).unwrap_or(false), "{} is the reference", saved.display());
            outputs::write(&saved, Content::Png, &picture.to_png()?)?;
            Ok(format!("saved {}", saved.display()))
        };
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!("there is no reference {}. --update-reference writes it", path.display())
            }
            file => file.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let reference = read(file, &actual).with_context(|| format!("cannot read {} as a PNG", path.display()))?;
        let pictures = [reference, actual];
        let [reference, actual] = &pictures;
        let Some(difference) = Difference::beyond(self.tolerance, &pictures) else {
            let size = |picture: &Picture| format!("{} × {}", picture.width, picture.height);
            let message = format!("it has {} pixels, and {} has {}", size(actual), path.display(), size(reference));
            let details = vec![save("actual.png", actual).context(message.clone())?];
            return Ok(Gate { details, ..Gate::new(GateKind::Picture, NAME, Verdict::Failed, message) });
        };

        let pixels = u64::from(actual.width) * u64::from(actual.height);
        let (differing, allowed) = (difference.differing_pixels as u64, self.max_pixels.of(pixels));
        let channels = reference.rgba.iter().zip(&actual.rgba);
        let largest = channels.map(|(old, new)| old.abs_diff(*new)).max().unwrap_or(0);
        let mut message = format!("{} of {} pixels differ from {}", count(differing), count(pixels), path.display());
        if largest > 0 {
            message += &format!(", and {} may. The largest difference is {largest} of 255", count(allowed));
        }
        let (verdict, details) = if differing <= allowed {
            (Verdict::Passed, Vec::new())
        } else {
            let saved = [save("actual.png", actual), save("difference.png", &difference.picture)];
            (Verdict::Failed, saved.into_iter().collect::<Result<_>>().context(message.clone())?)
        };
        Ok(Gate {
            value: Some(differing),
            limit: Some(allowed),
            details,
            ..Gate::new(GateKind::Picture, NAME, verdict, message)
        })
    }
}

/// The capture's name, with that of the member which was asked for, and `ending` for its extension.
fn file_name(input: &Input, ending: &str) -> String {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let member = input.member.as_ref().map(|member| format!("-{}", stem(Path::new(member)))).unwrap_or_default();
    format!("{}{member}.{ending}", stem(&input.file))
}

/// What the frame ends with. It is an error if that may not be what the program drew.
fn draw(session: &Session, replayer: &mut Replayer, doubts: &Doubts) -> Result<Picture> {
    ensure!(replayer.device.is_cpu(), "drivers differ in their pixels, so a reference needs --device cpu");
    if let Some(doubt) = &doubts.lost_calls {
        bail!("{doubt}");
    }
    let eid = session.extent().last_eid;
    let (Reply::Texels(texels), bytes) = replayer.get(Command::Texture { eid, of: None })? else {
        bail!("replay gave no picture for event {eid}")
    };
    if let Some(caveat) = &replayer.caveat {
        bail!("{caveat}");
    }
    TargetImage::new(0, eid, texels, bytes).as_presented().map_err(|cause| anyhow!(cause))
}

fn update(reference: &Path, actual: &Picture) -> Result<Gate> {
    outputs::write(reference, Content::Png, &actual.to_png()?)?;
    Ok(Gate::new(GateKind::Picture, NAME, Verdict::Passed, format!("wrote {}", reference.display())))
}

/// Opaque, as a window is. One of another size than `actual` is not decoded, and has no pixels.
fn read(file: File, actual: &Picture) -> Result<Picture> {
    let mut decoder = png::Decoder::new(BufReader::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    if (width, height) != (actual.width, actual.height) {
        return Ok(Picture { width, height, rgba: Vec::new() });
    }
    let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    ensure!((frame.width, frame.height) == (width, height), "its first frame does not fill it");
    let opaque = |pixel: &[u8]| match *pixel {
        [red, green, blue, ..] => [red, green, blue, u8::MAX],
        _ => [pixel[0], pixel[0], pixel[0], u8::MAX],
    };
    let pixels = bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
    Ok(Picture { width, height, rgba: pixels.flat_map(opaque).collect() })
}
