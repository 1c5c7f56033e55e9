//! Writes well-typed games at random: loops that can run in lanes and on threads, and handlers that churn the world.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Int,
    Long,
    Fixed,
    Bool,
    Vector,
}
use Type::*;

const TYPES: [Type; 8] = [Int, Int, Int, Fixed, Fixed, Bool, Long, Vector];

const WORLD: &str = r#"
property Cell { i: int, j: int, f: fixed, g: fixed, b: bool, c: bool, v: Vector, wait: countdown, out: int, flag: bool, big: long }
property Base { n: int, x: fixed, friend: entity, period: int, name: string }
property Rare { n: int }
property Bag { items: []int, next: Bag, text: string }

var table = [3, -7, 0, 65536, 12, -1, 99, 5]
var knob = 3
var vast: long = -70_000_000_000
var dial = 0.75
var log = ""

function make(seed: int) -> entity {
  let e = spawn {
    Cell { i: Random.range(-50, 50), j: seed, f: Random.value() * 9 - 4, g: Random.value(), b: Random.chance(50) }
    Base { n: Random.range(-3, 3), x: Random.value() * 3, friend: Random.int(seed + 1), period: 3 + (seed > 900) }
  }
  if Random.chance(10) { attach Rare on e { n: seed } }
  if Random.chance(4) { attach Bag on e { items: [seed], text: `bag {seed}` } }
  if Random.chance(3) { Base.of(e).name = `n{seed % 2}` }
  return e
}

function friends(base: Base) -> int {
  if Base.has(base.friend) { return Base.of(base.friend).n }
  return 0
}

function gather() -> Crowd {
  let crowd = Crowd.new()
  for (base) in query [Base] {
    if base.n != 0 { Crowd.add(crowd, self(), self() * 37 % 900, base.friend % 900, group: base.n & 3, radius: 30) }
  }
  Crowd.sum_pushes(crowd)
  return crowd
}

function near(crowd: Crowd, cell: Cell) -> int {
  return Crowd.nearest(crowd, cell.i & 1023, cell.j & 1023, 50, groups: ~(long(1) << (cell.i & 3)), except: cell.j)
}

handler Setup phase Start {
  Map.size(9, 9)
  Map.border('#')
  for i in 0 .. COUNT { make(i) }
}

handler Churn phase LateUpdate {
  knob = Random.range(-4, 9)
  for i in 0 .. 12 {
    let e: entity = Random.int(COUNT)
    match Random.int(6) {
      0 => despawn e
      1 => make(i)
      2 => detach Rare on e
      3 => disable Cell on e
      4 => enable Cell on e
      _ => { if Bag.has(e) { Bag.of(e).next = new Bag { items: Bag.of(e).items, next: Bag.of(e).next } } }
    }
  }
  for (bag) in query [Bag] {
    push(bag.items, knob)
    bag.text = `{len(bag.items)} é {bag.text[0..3]}`
    log = bag.text
  }
}
"#;

pub fn game(rng: &mut Rng, count: usize) -> String {
    let mut writer = Writer { rng, locals: Vec::new(), functions: Vec::new(), result: None, names: 0, own: false };
    let mut text = format!("const COUNT = {count}\n{WORLD}");
    for _ in 0..4 {
        text += &writer.function();
    }
    for index in 0..3 {
        (writer.locals, writer.result, writer.own) = (Vec::new(), None, true);
        let filter = writer.pick(&[
            "",
            "",
            "",
            " where cell.b",
            " where cell.i <= base.n or cell.b != cell.c",
            " where cell.i > -20 and not cell.c",
            " where Time.due(base.period, self())",
            " where Time.due_in_runs(base.period, self())",
            " where cell.wait == 0 or Time.due(2, self())",
        ]);
        let body = writer.block(2, 6);
        text += &format!(
            "handler Step{index} {{\n  let crowd = gather()\n  @Parallel for (cell, base) in query [Cell, Base]{filter} {body}\n}}\n"
        );
    }
    text
}

struct Writer<'r> {
    rng: &'r mut Rng,
    locals: Vec<(String, Type)>,
    functions: Vec<(String, [Type; 2], Type)>,
    result: Option<Type>,
    names: usize,
    /// Whether `cell` and `base` are bound.
    own: bool,
}

impl Writer<'_> {
    fn function(&mut self) -> String {
        let (name, params, result) = (self.name(), [self.pick(&TYPES), self.pick(&TYPES)], self.pick(&TYPES));
        self.locals = vec![("p".into(), params[0]), ("q".into(), params[1])];
        (self.result, self.own) = (Some(result), false);
        let (body, last) = (self.statements(2, 3), self.expr(result, 2));
        let [p, q, returned] = [params[0], params[1], result].map(spelling);
        self.functions.push((name.clone(), params, result));
        format!("function {name}(p: {p}, q: {q}) -> {returned} {{\n{body}return {last}\n}}\n")
    }

    fn block(&mut self, depth: usize, most: usize) -> String {
        let outer = self.locals.len();
        let text = format!("{{\n{}}}", self.statements(depth, most));
        self.locals.truncate(outer);
        text
    }

    fn statements(&mut self, depth: usize, most: usize) -> String {
        (0..self.rng.usize(1..=most)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let ty = self.pick(&TYPES);
        match self.rng.usize(..if depth == 0 { 12 } else { 20 }) {
            0..3 => {
                let (name, value) = (self.name(), self.expr(ty, 3));
                self.locals.push((name.clone(), ty));
                format!("var {name}: {} = {value}", spelling(ty))
            }
            3..6 if let Some(local) = self.local(ty) => format!("{local} = {}", self.expr(ty, 2)),
            3..11 if self.own => match ty {
                Int => format!("cell.{} = {}", self.pick(&["i", "j", "out", "wait"]), self.expr(Int, 3)),
                Long if self.rng.bool() => format!("cell.big = {}", self.expr(Long, 3)),
                Long => format!("cell.out = int({})", self.expr(Long, 3)),
                Fixed => format!("cell.{} = clamp({}, -9.0, 9.0)", self.pick(&["f", "g", "v.x"]), self.expr(Fixed, 3)),
                Bool => format!("cell.{} = {}", self.pick(&["b", "c", "flag"]), self.expr(Bool, 3)),
                Vector => format!("cell.v = Vector.limit({}, 5.0)", self.expr(Vector, 2)),
            },
            3..12 => {
                let leave = self.result.map_or("continue".into(), |result| format!("return {}", self.expr(result, 2)));
                format!("if {} {{ {leave} }}", self.expr(Bool, 2))
            }
            12..15 => format!("if {} {}", self.expr(Bool, 2), self.block(depth - 1, 3)),
            15..17 => {
                let [a, b] = [(); 2].map(|()| format!("if {} {}", self.expr(Bool, 2), self.block(depth - 1, 2)));
                format!("{a} else {b} else {}", self.block(depth - 1, 2))
            }
            17..19 => {
                let (value, [a, b, c]) = (self.expr(Int, 1), [(); 3].map(|()| self.block(depth - 1, 2)));
                format!("match {value} % 4 {{\n0, -1 => {a}\n2 => {b}\n_ => {c}\n}}")
            }
            _ => format!("for {} in 0 .. ({} & 15) - 12 {}", self.name(), self.expr(Int, 1), self.block(depth - 1, 2)),
        }
    }

    /// In a pattern, `I L F B V` each stand for an expression of that type.
    fn expr(&mut self, ty: Type, depth: usize) -> String {
        if depth == 0 || self.rng.u8(..8) == 0 {
            return self.leaf(ty);
        }
        let callable: Vec<_> = self.functions.iter().filter(|function| function.2 == ty).cloned().collect();
        if let Some((name, [p, q], _)) = self.rng.choice(callable).filter(|_| self.rng.u8(..5) == 0) {
            return format!("{name}({}, {})", self.expr(p, depth - 1), self.expr(q, depth - 1));
        }
        let patterns: &[&str] = match ty {
            Int => &[
                "$I + $I",
                "$I - $I",
                "$I * $I",
                "$I / ($I | 1)",
                "$I % ($I | 1)",
                "$I / 8",
                "$I % 16",
                "$I / -1",
                "$I / 7",
                "$I & $I",
                "$I ^ $I",
                "$I << 3",
                "$I >> 5",
                "$I >> knob",
                "-$I",
                "~$I",
                "min($I, $I)",
                "abs($I)",
                "floor($F)",
                "int($L)",
                "table[$I & 7]",
                "$I + $B",
                "Map.get($I % 11, $I & 7)",
                "Math.posmod($I, 360)",
                "Math.round($F)",
                "len(table)",
                "$I << $I",
                "$I % 1000 / (($I & 63) + 1)",
                "Vector.degrees($V)",
                "IVec2.distance(IVec2.make($I % 5000, 3), IVec2.make(9, $I % 70))",
                "Rare.count()",
            ],
            Long => &[
                "$L + $L",
                "$L - $I",
                "$L * $I",
                "$L * $L",
                "$L / ($I | 1)",
                "$L % ($I | 1)",
                "$L << 9",
                "$L >> 4",
                "-$L",
                "max($L, $L)",
                "Math.isqrt(abs($L % 1_000_000_000_000))",
                "$L ^ $L",
                "long($I)",
            ],
            Fixed => &[
                "$F + $F",
                "$F - $F",
                "$F * $F",
                "$F * ($I % 9)",
                "$F / (abs($F) + 0.5)",
                "$F / ($I % 50 | 1)",
                "$F / 4",
                "-$F",
                "fixed($I % 20)",
                "min($F, $F)",
                "Math.sqrt(abs($F))",
                "Vector.length($V)",
                "$V.x",
                "$V.y",
                "Math.sign($F)",
                "Math.lerp($F, $F, 0.3)",
                "Vector.dot($V, $V)",
                "Math.sin($F)",
                "Math.log(abs($F) + 0.1)",
                "($I % 9) / (abs($F) + 0.25)",
            ],
            Bool => &[
                "$I < $I",
                "$I == $I",
                "$I >= 0",
                "$F <= $F",
                "$F != 0.0",
                "$L > $L",
                "$L == 0",
                "$B and $B",
                "$B or $B",
                "not $B",
                "$B == $B",
                "$V == $V",
                "$I % 3 == 0",
                "Time.due($I % 5, $I)",
                "Time.due_in_runs($I & 3, $I)",
                "Grid.is_clear(1, $I & 3, $I & 15, 4, '#')",
            ],
            Vector => {
                &["$V + $V", "$V * $F", "Vector.normalize($V)", "Vector.limit($V, $F)", "Vector.make($F, $F)", "-$V"]
            }
        };
        let risky: &[&str] = match ty {
            Int => &["$I / ($I - 47)", "table[$I % 9 & 15]", "Base.of($I & 1023).n"],
            Fixed => &[
                "$F * 3000.0",
                "$F * ($I % 9000)",
                "$F + 32760.0",
                "fixed($I * 40)",
                "0.2 / $F",
                "Math.asin($F)",
                "-32761.0 - $F",
            ],
            _ => patterns,
        };
        let patterns = if self.rng.u8(..60) == 0 { risky } else { patterns };
        let mut parts = self.pick(patterns).split('$');
        let mut text = format!("({}", parts.next().unwrap());
        for part in parts {
            let ty = [Int, Long, Fixed, Bool, Vector]["ILFBV".find(&part[..1]).unwrap()];
            text += &(self.expr(ty, depth - 1) + &part[1..]);
        }
        text + ")"
    }

    fn leaf(&mut self, ty: Type) -> String {
        if let Some(local) = self.local(ty).filter(|_| self.rng.bool()) {
            return local;
        }
        let (own, constants): (&[&str], &[&str]) = match ty {
            Int => (
                &["cell.i", "cell.j", "base.n", "cell.wait", "friends(base)", "near(crowd, cell)"],
                &["0", "1", "(-5)", "knob", "2_147_483_647", "Time.frame()"],
            ),
            Long => {
                (&["long(cell.i)", "long(cell.j)", "cell.big"], &["long(3)", "long(knob)", "vast", "5_000_000_000"])
            }
            Fixed => {
                (&["cell.f", "cell.g", "base.x", "Crowd.push(crowd, self()).x"], &["0.0", "1.5", "(-0.01)", "dial"])
            }
            Bool => (
                &["cell.b", "cell.c", "Rare.has(self())", "Rare.has(base.friend)", "(base.name == \"n1\")"],
                &["true", "(knob > 2)"],
            ),
            Vector => (&["cell.v"], &["Vector.zero()", "Vector.make(dial, -2.0)"]),
        };
        let choices = if self.own && self.rng.u8(..4) != 0 { own } else { constants };
        self.pick(choices).into()
    }

    fn local(&mut self, ty: Type) -> Option<String> {
        let fitting: Vec<_> = self.locals.iter().filter(|local| local.1 == ty).map(|local| local.0.clone()).collect();
        self.rng.choice(fitting)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("name{}", self.names)
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.rng.usize(..among.len())]
    }
}

fn spelling(ty: Type) -> &'static str {
    ["int", "long", "fixed", "bool", "Vector"][ty as usize]
}
