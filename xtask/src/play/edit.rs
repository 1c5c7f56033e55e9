//! Turns a line such as `Brain.attack_range = 90` into what the host does to the selected entity.

use ludic::trace::Note;
use ludic::{Entity, Fixed, HostAction, Sim, Value};
use ludic_compiler::did_you_mean;
use ludic_compiler::ir::{Program, Type};

/// A name is a field, or the text of one of the entity's knobs.
pub fn parse(line: &str, entity: Entity, sim: &Sim, knobs: &[&Note]) -> Result<HostAction, String> {
    let (name, text) = line.split_once('=').ok_or("write a name and a value, such as `Stats.hp = 50`")?;
    let (name, text, ir) = (name.trim(), text.trim(), sim.program().ir());
    if let Some(knob) = knobs.iter().find(|knob| knob.text == name) {
        let fields = [
            ("e", Value::Entity(entity.0)),
            ("topic", Value::Text(knob.topic.clone())),
            ("key", Value::Int(knob.key.unwrap_or(-1))),
            ("value", value(ir, &Type::Fixed, text)?),
        ];
        return Ok(HostAction::Event {
            name: "KnobTurned".into(),
            fields: fields.map(|(it, value)| (it.into(), value)).into(),
        });
    }
    let fields = sim.show_fields(entity).into_iter().flat_map(|(_, fields)| fields);
    let fields: Vec<_> = fields.map(|shown| (ir.field_name(shown.field), &ir[shown.field])).collect();
    let Some((_, field)) = fields.iter().find(|field| field.0 == name) else {
        let known = fields.iter().map(|field| field.0.as_str()).chain(knobs.iter().map(|knob| knob.text.as_str()));
        let help = did_you_mean(name, known).map_or_else(String::new, |help| format!("; {help}"));
        return Err(format!("entity {} has no `{name}`{help}", entity.0));
    };
    let (property, value) = (ir[field.property].name.clone(), value(ir, &field.ty, text)?);
    Ok(HostAction::Write { entity: entity.0, property, field: field.name.clone(), index: 0, value })
}

fn value(ir: &Program, ty: &Type, text: &str) -> Result<Value, String> {
    let int = |text: &str| text.trim().parse().ok();
    let fixed = |text: &str| text.trim().parse().ok().map(Fixed::to_bits);
    let pair = |lane: &dyn Fn(&str) -> Option<i32>| {
        let (x, y) = text.trim_matches(['(', ')']).split_once(',')?;
        Some([lane(x)?, lane(y)?])
    };
    let (value, wanted) = match *ty {
        Type::Int => (int(text).map(Value::Int), "a whole number".into()),
        Type::Long => (text.parse().ok().map(Value::Long), "a whole number".into()),
        Type::Fixed => (fixed(text).map(Value::Fixed), "a number from -32768 to 32767".into()),
        Type::Bool => (text.parse().ok().map(Value::Bool), "`true` or `false`".into()),
        Type::Entity => (int(&text.replace("none", "-1")).map(Value::Entity), "an entity's number or `none`".into()),
        Type::String => {
            return Ok(Value::Text(text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text).into()));
        }
        Type::IVec2 => (pair(&int).map(Value::IVec2), "two whole numbers, such as (3, 4)".into()),
        Type::Vector => (pair(&fixed).map(Value::Vector), "two numbers, such as (0.5, 1)".into()),
        Type::Enum(id) => {
            let names: Vec<_> = ir[id].variants.iter().map(|variant| variant.0.as_str()).collect();
            let variant = names.iter().find(|name| name.eq_ignore_ascii_case(text.rsplit('.').next().unwrap_or(text)));
            let value = variant.map(|&name| Value::Variant(name.into())).or_else(|| int(text).map(Value::Int));
            (value, format!("one of {}", names.join(", ")))
        }
        _ => return Err("lists, arrays, records and functions cannot be edited here".into()),
    };
    value.ok_or_else(|| format!("`{text}` is not {wanted}"))
}
