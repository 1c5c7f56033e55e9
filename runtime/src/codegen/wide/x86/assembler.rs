//! Appends instructions to a buffer.

use iced_x86::{Code, Encoder, IcedError, Instruction};

pub struct Assembler {
    encoder: Encoder,
    len: usize,
    /// Where each 32-bit number goes that was not known when its instruction was written.
    patches: Vec<(usize, i32)>,
}

/// The end of an instruction whose last four bytes are still to be filled in.
#[derive(Clone, Copy)]
pub struct Blank(usize);

/// Appends one instruction: its code, and then its operands.
macro_rules! asm {
    ($to:expr, $code:expr) => {
        $to.push(Ok(iced_x86::Instruction::with($code)))
    };
    ($to:expr, $code:expr, $a:expr) => {
        $to.push(iced_x86::Instruction::with1($code, $a))
    };
    ($to:expr, $code:expr, $a:expr, $b:expr) => {
        $to.push(iced_x86::Instruction::with2($code, $a, $b))
    };
    ($to:expr, $code:expr, $a:expr, $b:expr, $c:expr) => {
        $to.push(iced_x86::Instruction::with3($code, $a, $b, $c))
    };
    ($to:expr, $code:expr, $a:expr, $b:expr, $c:expr, $d:expr) => {
        $to.push(iced_x86::Instruction::with4($code, $a, $b, $c, $d))
    };
}
pub(super) use asm;

impl Assembler {
    pub fn new() -> Self {
        Self { encoder: Encoder::new(64), len: 0, patches: Vec::new() }
    }

    pub fn here(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, instruction: Result<Instruction, IcedError>) -> Blank {
        let encoded = instruction.and_then(|instruction| self.encoder.encode(&instruction, self.len as u64));
        self.len += encoded.expect("the operands suit the instruction");
        Blank(self.len)
    }

    /// Appends data on a 64-byte boundary, and gives its place.
    pub fn data(&mut self, bytes: &[u8]) -> usize {
        let start = self.len.next_multiple_of(64);
        (self.len..start).map(|_| 0).chain(bytes.iter().copied()).for_each(|byte| self.encoder.write_u8(byte));
        self.len = start + bytes.len();
        start
    }

    pub fn jump(&mut self, code: Code, to: usize) -> Blank {
        self.push(Instruction::with_branch(code, to as u64))
    }

    /// Makes an earlier jump come here.
    pub fn land(&mut self, jump: Blank) {
        self.fill(jump, (self.len - jump.0) as i32);
    }

    pub fn fill(&mut self, blank: Blank, number: i32) {
        self.patches.push((blank.0 - 4, number));
    }

    pub fn finish(mut self) -> Vec<u8> {
        let mut bytes = self.encoder.take_buffer();
        self.patches.into_iter().for_each(|(at, number)| bytes[at..at + 4].copy_from_slice(&number.to_le_bytes()));
        bytes
    }
}
