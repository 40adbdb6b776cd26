//! Checks a call against the types that its intrinsic takes, so that no expansion has to.
//!
//! A signature has one letter for the result, a colon, and one letter for each argument. `|` parts alternatives.
//!
//! | Letter | Type |
//! |---|---|
//! | `I`, `F`, `P`, `V`, `T` | the main type, the same at each use: of integers, floats or pointers, a vector, or any |
//! | `i`, `f`, `b`, `q` | integers, floats, `i1` or pointers in the main type's shape |
//! | `l`, `w` | the main type's lane, and any vector of it |
//! | `n`, `c`, `p`, `v` | an integer, a constant integer, a pointer, `void` |
//! | `o`, `e`, `2` | a struct of the main type and `b`, `i` or itself |
//! | `?`, `*` | anything, and any further arguments |

use spvd_ir::{Builder, Inst, Pool, Refusal, Type, Value, refuse};

pub(crate) fn check_signature(b: &Builder, name: &str, signature: &str, call: &Inst) -> Result<(), Refusal> {
    if !signature.split('|').any(|alternative| matches(b, alternative, call)) {
        refuse!("this call does not have the argument and result types that `llvm.{name}` takes");
    }
    Ok(())
}

fn matches(b: &Builder, signature: &str, call: &Inst) -> bool {
    let letters = || signature.bytes().filter(|letter| !b":*".contains(letter));
    let given = || [Value::Undef(call.ty)].into_iter().chain(call.args.iter().copied());
    let (wanted, count) = (letters().count(), call.args.len() + 1);
    let main = letters().zip(given()).find(|(letter, _)| letter.is_ascii_uppercase());
    let main = main.map_or(Type::Void, |(_, value)| b.type_of(value));
    (count == wanted || count > wanted && signature.ends_with('*'))
        && letters().zip(given()).all(|(letter, value)| match letter {
            b'c' => matches!(value, Value::Int(..=64, _)),
            _ => fits(b.pool, letter, b.type_of(value), main),
        })
}

fn fits(pool: &Pool, letter: u8, ty: Type, main: Type) -> bool {
    let same_shape = main.with_lane(ty.lane()) == ty;
    let pair_with = |second| {
        let member_fits = |index, letter| pool.member(ty, index).is_some_and(|member| fits(pool, letter, member, main));
        pool.is_aggregate(ty) && pool.member_count(ty) == Some(2) && member_fits(0, b'T') && member_fits(1, second)
    };
    match letter {
        b'I' => ty == main && ty.is_int(),
        b'F' => ty == main && ty.is_float(),
        b'P' => ty == main && ty.is_ptr(),
        b'V' => ty == main && ty.is_vector(),
        b'T' => ty == main,
        b'i' => same_shape && ty.is_int(),
        b'f' => same_shape && ty.is_float(),
        b'b' => same_shape && ty.is_bool(),
        b'q' => same_shape && ty.is_ptr(),
        b'l' => ty == main.lane(),
        b'w' => ty.is_vector() && ty.lane() == main.lane(),
        b'n' => matches!(ty, Type::Int(_)),
        b'p' => matches!(ty, Type::Ptr(_)),
        b'v' => ty == Type::Void,
        b'o' => pair_with(b'b'),
        b'e' => pair_with(b'i'),
        b'2' => pair_with(b'T'),
        _ => true,
    }
}
