//! Any bytes as JUnit XML. As a test's name, message and output, the same bytes change no verdict,
//! and no file that is cut short is taken for a whole one.

use gridmark::fuzzing::parse_junit;

pub fn check(data: &[u8]) {
    if let Err(error) = parse_junit(data) {
        let line = error
            .strip_prefix("line ")
            .and_then(|rest| rest.split_once(':'));
        let line: usize = line.expect("an error names its line").0.parse().unwrap();
        let line_ends = data.iter().filter(|&&byte| byte == b'\n').count();
        assert!((1..=line_ends + 1).contains(&line), "{error}");
    }

    // XML has no way to write a NUL.
    let text = String::from_utf8_lossy(data).replace('\0', "");
    let is_plain = |c: char| !"<>&\"".contains(c) && !c.is_control();
    let escape = |c: char| {
        if is_plain(c) {
            c.to_string()
        } else {
            format!("&#{};", u32::from(c))
        }
    };
    let escaped: String = text.chars().map(escape).collect();
    let raw = text.replace("]]>", "]]]]><![CDATA[>");
    let xml = format!(
        "<testsuite><testcase name=\"{escaped}\"><system-out><![CDATA[{raw}]]></system-out></testcase>\
         <testcase classname=\"a\" name=\"b\"><failure message=\"{escaped}\">{escaped}</failure></testcase>\
         </testsuite>"
    );
    let [passed, failed] = parse_junit(xml.as_bytes()).unwrap().try_into().unwrap();
    assert_eq!((&passed.name, passed.failure), (&text, None));
    let failure = failed.failure.unwrap();
    assert_eq!((&*failed.name, &failure.message), ("a.b", &text));
    assert_eq!(failure.details, text);

    let cut = 1 + data.iter().map(|&byte| usize::from(byte)).sum::<usize>() % (xml.len() - 1);
    assert!(parse_junit(&xml.as_bytes()[..cut]).is_err(), "cut at {cut}");
}
