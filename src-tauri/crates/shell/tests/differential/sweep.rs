//! Short lines that try every builtin with every option, every variable that a shell knows in every
//! place, and every sign or letter in each form of expansion. Chance alone would pass over some.

use crate::generate::Generator;
use crate::templates::{LETTERS, SIGNS};

const START: &str = "x=d/K.l y=2 z='path[$(m)]'; set -- k '.(e:m:)'; ";
const END: &str = "\na \"$x\" $y \"$z\" \"$@\" </dev/null; cd d; command b";

/// `%B` is each builtin, `%O` each option, `%N` each variable, `%Z` each letter and `%G` each sign.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "%B", "%B z", "%B x=5", "%B d", "%B SECRET", "%B m", "%B '$(m)'", "%B 'x[$(m)]'", "%B 1 z", "%B z z z", "%B -- z",
    "f() { for j in 1; do %B z; done; }; f", "builtin %B z", "command %B z", "exec %B z", "k | %B z", "%B() { b; }; %B z",
    "%B %O", "%B %O z <in", "%B %O \"$z\" x <in", "%B %O 1 z <in", "%B %O x=z", "%B %Oz x <in", "%B %O SECRET",
    "%B %O 'x[$(m)]'",
    "%N=$z; a \"$%N\"", "%N='$(m)'; set -x; b", "%N=m a; <in; >o", "%N=z; time b; pushd d", "export %N=d; a $%N",
    "%N=(m m); a \"$%N\"", "%N=3; a \"$%N\"", "%N=; a .$%N", "unset %N; a .$%N", "read %N <in; a \"$%N\"",
    "for %N in \"$z\"; do a \"$%N\"; done", "f() { local %N=$z; a \"$%N\"; }; f", "a .$%N \"${%N[1]}\"",
    ": ${%N:=$z}", "%N=k; [[ k =~ (k) ]]; read <in; getopts k: j -k l; a \"$%N\"", "%N+=$z",
    "a $x:%Z \"$x:%Z\" $x:%Z/k/l/", "a $x:%Z:z:h", "a $x:%Z%Z.z.h", "%Z=1; a ${x:%Z} ${x:1:%Z}", "a ${x@%Z}",
    "a $'\\%Z' $'\\%Z41'", "printf %%Z z", "printf '%s%%Z' 1 z z z", "printf '\\%Z%s' z",
    "[ %O z ]", "[[ %O z ]]", "[[ %O $z ]]", "[ z -%Z%Z z ]", "[[ z -%Z%Z z ]]", "set %O; cd x; a $x *; y=$z b",
    "a $%G2 $%Gx", "a $%G%G2", "a $%G%G@", "a \"$%G%Gx\"", "a $x%G%G", "a ${%Gx}", "a ${%G%Gx}", "a ${x%Gz}", "a ${x%G%Gz}",
    "a ${x:%G%Gy}", "a ${x:%Gy}", "a ${%G%G}", "a $u%Ga ''%Ga", "y=%Ga:%Ga", "%Ga k", "a %G%G", "a [%G%G]", "a {%G,%G}a",
    "a {%G..%G}", "a >%Go", "a >&%G", "a >>%Go", "a &%G b", "a $((%Gy))", "a $((y%G%Gy))", "x%G=k a",
];

/// Every line, in an order that depends on the seed.
pub fn lines(generator: &mut Generator) -> Vec<String> {
    let each = |chars: &str| chars.chars().map(String::from).collect::<Vec<_>>();
    let options = LETTERS.chars().map(|letter| format!("-{letter}")).collect();
    let mut lines: Vec<String> = FORMS.iter().map(|form| format!("{START}{form}{END}")).collect();
    // A name is the same throughout its line. Letters and signs come in every pair.
    for (hole, choices, times) in [
        ("%B", generator.builtins.clone(), usize::MAX),
        ("%N", generator.variables.clone(), usize::MAX),
        ("%O", options, usize::MAX),
        ("%Z", each(LETTERS), 1),
        ("%Z", each(LETTERS), usize::MAX),
        ("%G", each(SIGNS), 1),
        ("%G", each(SIGNS), usize::MAX),
    ] {
        let fill = |line: String| match line.contains(hole) {
            true => choices.iter().map(|choice| line.replacen(hole, choice, times)).collect(),
            false => vec![line],
        };
        lines = lines.into_iter().flat_map(fill).collect();
    }
    generator.rng.shuffle(&mut lines);
    lines
}
