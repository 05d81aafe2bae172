//! Reads a compiler's log. GL leaves its form to the driver.

use rdc_protocol::edits::Diagnostic;

/// One diagnostic for each line of the log.
pub fn diagnostics(log: &str) -> Vec<Diagnostic> {
    let is_message = |line: &&str| line.contains(char::is_alphanumeric);
    log.lines().map(str::trim).filter(is_message).map(diagnostic).collect()
}

fn diagnostic(message: &str) -> Diagnostic {
    let (severity, rest) = strip_severity(message);
    let (line, rest) = strip_place(rest).map_or((None, rest), |(line, rest)| (Some(line), rest));
    let (later_severity, text) = strip_severity(rest);
    let is_error = severity.or(later_severity).unwrap_or(true);
    Diagnostic { line: line.filter(|&line| line > 0), is_error, text: text.into() }
}

/// Gives whether the text opens as an error or as a warning, and what follows.
fn strip_severity(text: &str) -> (Option<bool>, &str) {
    let Some((opening, rest)) = text.split_once(':') else { return (None, text) };
    let has = |severity| opening.split(' ').take(2).any(|word| word.eq_ignore_ascii_case(severity));
    if has("error") || has("warning") { (Some(has("error")), rest.trim_start()) } else { (None, text) }
}

/// Takes the line from Mesa's `0:12(5):`, NVIDIA's `0(12) :`, or the `0:12:` of most others.
fn strip_place(text: &str) -> Option<(u32, &str)> {
    let (_string, rest) = strip_number(text)?;
    let (line, rest) = strip_number(rest.strip_prefix([':', '('])?)?;
    Some((line, rest.split_once(':')?.1.trim_start()))
}

fn strip_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_drivers_form_gives_its_line() {
        let cases = [
            ("0:12(5): error: `x' undeclared", Some(12), true, "`x' undeclared"),
            ("0:3(1): preprocessor error: Unterminated #if", Some(3), true, "Unterminated #if"),
            ("0:7(10): warning: `y' used uninitialized", Some(7), false, "`y' used uninitialized"),
            ("0(12) : error C1503: undefined variable \"x\"", Some(12), true, "undefined variable \"x\""),
            ("0(4) : warning C7050: \"y\" might be used", Some(4), false, "\"y\" might be used"),
            ("ERROR: 0:9: 'x' : undeclared identifier", Some(9), true, "'x' : undeclared identifier"),
            ("error: fragment shader lacks `main'", None, true, "fragment shader lacks `main'"),
        ];
        for (log, line, is_error, text) in cases {
            assert_eq!(diagnostics(&format!("-----\n{log}\n\n")), [Diagnostic { line, is_error, text: text.into() }]);
        }
    }
}
