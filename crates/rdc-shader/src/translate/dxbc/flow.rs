//! Branches, loops, switches and calls.

use super::{INT, Translator, UINT, ZERO, instruction::Instruction, invalid, sections::too_many_instructions};
use crate::{
    Scalar,
    d3d::opcodes::Opcode,
    ir::{Binary, Builder, Error, Expression, Label, Result, Unary, Value},
    limits,
};

/// A construct whose end has not been reached.
pub enum Open {
    If,
    /// A call that the compiler inlined, by its number.
    Inlined(usize),
    Loop {
        exit: Label,
        turn: Label,
    },
    Switch(Switch),
}

/// A block of one `if` for each case. An invocation that has entered one enters all the rest, until it breaks.
pub struct Switch {
    exit: Label,
    selector: Value,
    is_default: Value,
    /// The condition of the latest case. `None` before the first.
    has_entered: Option<Value>,
}

impl Translator<'_> {
    /// Inlines a main function, a subroutine, or an instance of a phase.
    pub(super) fn function(&mut self, name: &str, body: &[Instruction]) -> Result<()> {
        if !self.instructions.try_spend(body.len() + 1) {
            return Err(too_many_instructions());
        }
        let exit = self.builder.begin_function(name);
        let mut open = Vec::new();
        for (at, it) in body.iter().enumerate() {
            self.locate(it, &mut open);
            // The last return would only cost a break.
            if it.opcode != Opcode::Ret || at + 1 < body.len() {
                self.step(it, &body[at + 1..], &mut open, exit)?;
            }
            self.builder.check()?;
        }
        while open.pop_if(|last| last.call().is_some()).is_some() {
            self.builder.end();
        }
        if !open.is_empty() {
            return Err(invalid("it ends inside a block"));
        }
        self.end_block();
        Ok(())
    }

    /// `rest` is what follows the instruction, and `exit` is its function's.
    fn step(&mut self, it: &Instruction, rest: &[Instruction], open: &mut Vec<Open>, exit: Label) -> Result<()> {
        use Opcode::*;
        let misplaced = || invalid(format!("its instruction {:?} is in the wrong block", it.opcode));
        match (it.opcode, open.last_mut()) {
            (If, _) => {
                let condition = self.condition(it)?;
                self.builder.begin_if(condition);
                open.push(Open::If);
            }
            (Else, Some(Open::If)) => {
                self.builder.begin_else();
                self.latest.clear();
            }
            (Loop, _) => {
                self.loop_line = self.line;
                open.push(Open::Loop { exit: self.builder.begin_loop(), turn: self.builder.begin_block() });
                self.latest.clear();
            }
            (Switch, _) => open.push(Open::Switch(self.begin_switch(it, rest)?)),
            (Case | Default, Some(Open::Switch(switch))) => self.begin_case(it, switch)?,
            (EndIf, Some(Open::If)) | (EndLoop, Some(Open::Loop { .. })) | (EndSwitch, Some(Open::Switch(_))) => {
                if let Some(Open::Loop { .. } | Open::Switch(self::Switch { has_entered: Some(_), .. })) = open.pop() {
                    self.end_block();
                }
                self.end_block();
            }
            (Else | Case | Default | EndIf | EndLoop | EndSwitch, _) => return Err(misplaced()),
            (Break | BreakC, _) => self.leave(it, open.iter().rev().find_map(Open::exit).ok_or_else(misplaced)?)?,
            (Continue | ContinueC, _) => {
                self.leave(it, open.iter().rev().find_map(Open::turn).ok_or_else(misplaced)?)?;
            }
            (Ret | RetC, _) => self.leave(it, exit)?,
            (Discard, _) => {
                let condition = self.condition(it)?;
                self.when(condition, |builder| builder.effect(Expression::Discard));
            }
            (Call, _) => self.call(it.operand(0)?.number()?)?,
            (CallC, _) => {
                let condition = self.condition(it)?;
                self.builder.begin_if(condition);
                self.call(it.operand(1)?.number()?)?;
                self.end_block();
            }
            _ => self.operation(it)?,
        }
        Ok(())
    }

    /// Paths meet here, so what the temporaries hold is no longer known.
    fn end_block(&mut self) {
        self.builder.end();
        self.latest.clear();
    }

    /// True for an instruction that has no operand to test.
    fn condition(&mut self, it: &Instruction) -> Result<Value> {
        if matches!(it.opcode, Opcode::Break | Opcode::Continue | Opcode::Ret) {
            return Ok(self.builder.constant(u32::MAX));
        }
        let word = self.read(it.operand(0)?, 0, UINT)?;
        let holds =
            self.builder.binary(if it.tests_for_non_zero() { Binary::NotEqual } else { Binary::Equal }, word, ZERO);
        if self.builder.is_listed {
            // A loop's test is compiled as a break that is taken when it fails.
            let shown = if it.opcode == Opcode::BreakC && self.line == self.loop_line {
                self.builder.unary(Unary::Not, holds)
            } else {
                holds
            };
            self.builder.name_outcome("if", Scalar::Bool, shown);
        }
        Ok(holds)
    }

    /// Adds statements that only run where a condition holds.
    pub(super) fn when(&mut self, condition: Value, add: impl FnOnce(&mut Builder)) {
        match self.builder.known(condition) {
            Some(0) => {}
            Some(_) => add(&mut self.builder),
            None => {
                self.builder.begin_if(condition);
                add(&mut self.builder);
                self.builder.end();
            }
        }
    }

    fn leave(&mut self, it: &Instruction, label: Label) -> Result<()> {
        let condition = self.condition(it)?;
        self.when(condition, |builder| builder.break_to(label));
        Ok(())
    }

    fn call(&mut self, label: u32) -> Result<()> {
        let sections = self.sections;
        let body = sections.subroutines.get(&label).ok_or_else(|| invalid(format!("it has no subroutine {label}")))?;
        if self.call_depth == limits::DEPTH {
            return Err(Error::TooLarge { what: "levels of calls", limit: limits::DEPTH });
        }
        self.call_depth += 1;
        self.function(&format!("l{label}"), body)?;
        self.call_depth -= 1;
        Ok(())
    }

    fn begin_switch(&mut self, it: &Instruction, rest: &[Instruction]) -> Result<Switch> {
        let selector = self.read(it.operand(0)?, 0, UINT)?;
        self.builder.name_outcome("switch", INT, selector);
        // The default can come before some of the cases.
        let mut has_case = ZERO;
        let mut depth = 0;
        for later in rest {
            self.instructions.spend(1);
            match later.opcode {
                Opcode::Switch => depth += 1,
                Opcode::EndSwitch if depth == 0 => break,
                Opcode::EndSwitch => depth -= 1,
                Opcode::Case if depth == 0 => {
                    let is_chosen = self.is_chosen(later, selector)?;
                    has_case = self.builder.binary(Binary::Or, has_case, is_chosen);
                }
                _ => {}
            }
        }
        let is_default = self.builder.unary(Unary::Not, has_case);
        Ok(Switch { exit: self.builder.begin_block(), selector, is_default, has_entered: None })
    }

    fn is_chosen(&mut self, case: &Instruction, selector: Value) -> Result<Value> {
        Ok(self.builder.binary_with(Binary::Equal, selector, case.operand(0)?.words[0]))
    }

    fn begin_case(&mut self, it: &Instruction, switch: &mut Switch) -> Result<()> {
        if switch.has_entered.is_some() {
            self.end_block();
        }
        let mut enters =
            if it.opcode == Opcode::Case { self.is_chosen(it, switch.selector)? } else { switch.is_default };
        if let Some(has_entered) = switch.has_entered {
            enters = self.builder.binary(Binary::Or, has_entered, enters);
        }
        switch.has_entered = Some(enters);
        self.builder.begin_if(enters);
        Ok(())
    }
}

impl Open {
    pub fn call(&self) -> Option<usize> {
        if let Self::Inlined(call) = self { Some(*call) } else { None }
    }

    /// What a `break` leaves.
    fn exit(&self) -> Option<Label> {
        match self {
            Self::If | Self::Inlined(_) => None,
            Self::Loop { exit, .. } | Self::Switch(Switch { exit, .. }) => Some(*exit),
        }
    }

    /// What a `continue` leaves.
    fn turn(&self) -> Option<Label> {
        if let Self::Loop { turn, .. } = self { Some(*turn) } else { None }
    }
}
