//! One variable over a whole draw. The fragment shader is given outputs for it, and all else that it does is optimised away.

use rdc_core::frame::Eid;
use rdc_pipeline::{
    draw::inspect::{self, Focus},
    machine::sites,
};
use rdc_protocol::explain::Painted;
use rdc_replay::{Result, fault, require};
use rdc_shader::{
    Scalar,
    ir::{BuiltIn, Expression, Shader, Slot, Statement, Value},
};

use super::{
    accesses::word_scalar,
    edit::{Addition, add_after, handles},
    fragment::{Canvas, canvas},
    members::{Part, parts_of},
};
use crate::{explain::Explainer, limits, shaders::wanted_outputs};

const CHANNELS: usize = 4;
const PIXEL_BYTES: usize = CHANNELS * size_of::<f32>();

/// What a site shows.
struct Subject {
    name: String,
    scalar: Scalar,
    words: Vec<Source>,
}

#[derive(Clone)]
enum Source {
    Value(Value),
    /// A read of an input or an output.
    Read(Expression),
}

impl Explainer<'_> {
    pub fn paint(&mut self, eid: Eid, site: u32, layer: u32) -> Result<(Painted, Vec<u8>)> {
        let work = self.shaded_draw(eid)?;
        let traced = self.traced(&work)?;
        let mut shader = traced.last.ir.clone();
        let subject = Subject::at(&shader, site);
        let subject = subject
            .ok_or_else(|| fault!(BadRequest, "the fragment shader of event {eid} has no value at site {site}"))?;
        let flag = subject.expose(&mut shader, site);
        let needs_alpha = wanted_outputs(&work.state).alpha;
        let linked = traced.link_edited(shader, &|slot| match (slot.built_in, slot.location) {
            (None, None) | (Some(BuiltIn::Depth | BuiltIn::StencilReference | BuiltIn::SampleMask), _) => true,
            (None, Some(0)) | (Some(BuiltIn::EveryColour), _) => needs_alpha && slot.component == 3,
            _ => false,
        })?;

        let mut attached = self.attached(&work)?;
        self.fill_depth(&work, &mut attached)?;
        let Canvas { size: [width, height], layers } = canvas(&work, &attached);
        require!(layer < layers.end, BadRequest, "event {eid} does not draw into layer {layer}");
        let pixels = u64::from(width) * u64::from(height);
        require!(
            pixels <= limits::PAINTED_PIXELS,
            Unsupported,
            "no more than {} pixels can be painted",
            limits::PAINTED_PIXELS
        );
        let mut data = vec![0; pixels as usize * (PIXEL_BYTES + 1)];
        let (colours, has_value) = data.split_at_mut(pixels as usize * PIXEL_BYTES);
        let colours = colours.as_chunks_mut::<PIXEL_BYTES>().0;
        let is_bottom_up = self.is_bottom_up();
        let focus = Focus { layer: Some(layer.saturating_sub(layers.start)), ..Focus::default() };
        let note = self.watch_draw(&work, &linked, |draw, workers| {
            inspect::shade(&draw, &mut attached.framebuffer, focus, None, workers, &mut |fragment| {
                let [x, y] = fragment.pixel;
                if fragment.rejection.is_none() && x < width && y < height {
                    let place = (if is_bottom_up { height - 1 - y } else { y } * width + x) as usize;
                    has_value[place] = (fragment.output(flag) != 0).into();
                    for (channel, bytes) in
                        colours[place].as_chunks_mut().0.iter_mut().enumerate().take(subject.components())
                    {
                        *bytes = subject.float(channel, |word| fragment.output(flag + 1 + word)).to_le_bytes();
                    }
                }
            })
        })?;
        Ok((Painted { components: subject.components() as u32, name: subject.name, width, height, note }, data))
    }
}

impl Subject {
    /// An input or an output is shown whole.
    fn at(shader: &Shader, site: u32) -> Option<Self> {
        let (first, expression) = match *sites(&shader.body).get(site as usize)? {
            Statement::Name(named) => {
                let words = named.words.iter().copied().map(Source::Value).collect();
                return Some(Self { name: named.name.clone(), scalar: named.scalar, words });
            }
            Statement::Let { first, expression } => (first, expression),
            _ => return None,
        };
        match *expression {
            Expression::Input { slot, vertex } => {
                Self::whole(&shader.inputs, slot, |slot| Expression::Input { slot, vertex })
            }
            Expression::Interpolate { slot, at } => {
                Self::whole(&shader.inputs, slot, |slot| Expression::Interpolate { slot, at })
            }
            Expression::Output { slot, vertex, .. } => {
                Self::whole(&shader.outputs, slot, |slot| Expression::ReadOutput { slot, vertex })
            }
            Expression::Sample(_) | Expression::Fetch(_) => {
                let texture = &shader.resources[handles(expression).next()?.resource as usize];
                let is_compared =
                    matches!(expression, Expression::Sample(it) if it.reference.is_some() && it.gather.is_none());
                let words = (first.0..).take(if is_compared { 1 } else { CHANNELS }).map(Value).map(Source::Value);
                let scalar = texture.texture.map_or(Scalar::Float(4), |texture| word_scalar(texture.scalar));
                Some(Self { name: texture.label().into(), scalar, words: words.collect() })
            }
            _ => None,
        }
    }

    fn whole(slots: &[Slot], slot: u32, read: impl Fn(u32) -> Expression) -> Option<Self> {
        let parts = parts_of(slots);
        let Part { member, .. } = parts.get(slot as usize)?;
        let words =
            (0..).zip(&parts).filter(|(_, part)| part.member == *member).map(|(slot, _)| Source::Read(read(slot)));
        Some(Self { name: member.name.clone(), scalar: member.scalar?, words: words.collect() })
    }

    /// The words in a number.
    fn width(&self) -> usize {
        if self.scalar.size() == 8 { 2 } else { 1 }
    }

    fn components(&self) -> usize {
        CHANNELS.min(self.words.len() / self.width())
    }

    /// Adds an output that says whether the site was reached, and then one for each word. Gives the first.
    fn expose(&self, shader: &mut Shader, site: u32) -> usize {
        let words = &self.words[..self.components() * self.width()];
        let flag = shader.outputs.len();
        shader.outputs.extend((0..=words.len()).map(|_| Slot::new("", Scalar::Uint(4), 0)));
        let write = |addition: &mut Addition| {
            let reached = Source::Value(addition.constant(1));
            for (slot, source) in (flag as u32..).zip([&reached].into_iter().chain(words)) {
                let value = match source {
                    Source::Value(value) => *value,
                    Source::Read(expression) => addition.add(expression.clone()),
                };
                addition.add(Expression::Output { slot, vertex: None, value });
            }
        };
        add_after(shader, &mut |own, _, addition| {
            if own == site {
                write(addition);
            }
        });
        flag
    }

    fn float(&self, channel: usize, word: impl Fn(usize) -> u32) -> f32 {
        let low = word(channel * self.width());
        let wide = || u64::from(word(2 * channel + 1)) << 32 | u64::from(low);
        match self.scalar {
            Scalar::Bool => f32::from(low != 0),
            Scalar::Float(8) => f64::from_bits(wide()) as f32,
            Scalar::Float(_) => f32::from_bits(low),
            Scalar::Int(8) => wide().cast_signed() as f32,
            Scalar::Int(_) => low.cast_signed() as f32,
            Scalar::Uint(8) | Scalar::Address => wide() as f32,
            _ => low as f32,
        }
    }
}
