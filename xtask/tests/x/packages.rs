//! `x add`, the manifest and the lock file, against git repositories in a temporary folder.

use std::fs;
use std::process::Command;

use crate::support::{Run, Sandbox, x_in};

/// A game in `game/` that prints the `NUMBER` of the package `acme.dice`, and room for packages beside it.
struct Workshop(Sandbox);

impl Workshop {
    fn new() -> Self {
        Self(Sandbox::new(&[
            ("game/package.ludic", "# Mine.\npackage \"game\"\nversion \"0.1.0\"\n"),
            ("game/main.ludic", "import \"acme.dice\"\nentry { print(NUMBER) }"),
        ]))
    }

    /// Writes the package `acme.NAME` to the folder `NAME`.
    fn package(&self, name: &str, version: &str, requires: &str, source: &str) {
        self.0.write(
            &format!("{name}/package.ludic"),
            format!("package \"acme.{name}\"\nversion \"{version}\"\n{requires}"),
        );
        self.0.write(&format!("{name}/{name}.ludic"), source);
    }

    fn commit(&self, name: &str) {
        self.git(name, &["init"]);
        self.git(name, &["add", "."]);
        self.git(name, &["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Change"]);
    }

    fn release(&self, name: &str, version: &str, requires: &str, source: &str) {
        self.package(name, version, requires, source);
        self.commit(name);
        self.git(name, &["tag", "--force", &format!("v{version}")]);
    }

    fn release_dice(&self, version: &str, number: i32) {
        self.release("dice", version, "", &format!("export const NUMBER = {number}\n"));
    }

    fn git(&self, name: &str, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        Run::of(git.current_dir(self.0.path(name)).args(arguments)).exits(0);
    }

    fn url(&self, name: &str) -> String {
        format!("file://{}", self.0.path(name).display())
    }

    fn x(&self, arguments: &[&str]) -> Run {
        x_in(&self.0.path("game"), arguments)
    }

    fn add(&self, name: &str, version: &str) -> Run {
        self.x(&["add", &format!("{}@{version}", self.url(name))])
    }

    fn run(&self) -> Run {
        self.x(&["run", "main.ludic"])
    }

    fn delete(&self, folder: &str) {
        fs::remove_dir_all(self.0.path(folder)).unwrap();
    }

    fn state(&self) -> [String; 2] {
        ["game/package.ludic", "game/package.lock"].map(|file| self.0.read(file))
    }
}

#[test]
fn a_fresh_clone_fetches_what_is_pinned_and_then_works_offline() {
    let shop = Workshop::new();
    shop.release_dice("1.0.0", 1);
    shop.release_dice("2.0.0", 2);
    shop.add("dice", "1.0.0").exits(0).says("acme.dice 1.0.0");
    let line = format!("require \"acme.dice\" git \"{}\" version \"1.0.0\"", shop.url("dice"));
    assert_eq!(shop.state()[0], format!("# Mine.\npackage \"game\"\nversion \"0.1.0\"\n{line}\n"));
    let before = shop.state();
    shop.delete("game/.packages");
    shop.run().exits(0).ends("1").warns("installed acme.dice");
    shop.delete("dice");
    assert_eq!(shop.run().exits(0).ends("1").stderr, "");
    assert_eq!(shop.state(), before);
    shop.delete("game/.packages");
    shop.run().exits(2).warns("cannot get the package");
}

#[test]
fn without_a_version_it_takes_the_newest_release_and_adding_again_replaces_it() {
    let shop = Workshop::new();
    [("1.9.0", 9), ("1.10.0", 10), ("2.0.0-beta", 0)].into_iter().for_each(|it| shop.release_dice(it.0, it.1));
    shop.x(&["add", &shop.url("dice")]).exits(0);
    shop.run().ends("10");
    shop.x(&["add", "../dice@v1.9.0"]).exits(0);
    shop.run().ends("9");
    assert_eq!(shop.state()[0].matches("require").count(), 1);
}

#[test]
fn a_repository_without_releases_is_pinned_by_commit() {
    let shop = Workshop::new();
    for number in [1, 2] {
        shop.package("dice", "0.1.0", "", &format!("export const NUMBER = {number}"));
        shop.commit("dice");
        if number == 1 {
            shop.x(&["add", &shop.url("dice")]).exits(0);
        }
    }
    shop.delete("game/.packages");
    shop.run().exits(0).ends("1");
}

#[test]
fn a_moved_tag_is_refused_until_it_is_accepted() {
    let shop = Workshop::new();
    shop.release_dice("1.0.0", 1);
    shop.add("dice", "1.0.0").exits(0);
    shop.release_dice("1.0.0", 666);
    shop.delete("game/.packages");
    assert_eq!(shop.run().exits(1).warns("`acme.dice` has changed").stdout, "");
    assert!(!shop.0.path("game/.packages/acme.dice").exists());
    shop.add("dice", "1.0.0").exits(0);
    shop.run().ends("666");
}

#[test]
fn an_edited_copy_is_refused_and_kept_but_an_outdated_one_is_replaced() {
    let shop = Workshop::new();
    shop.release_dice("1.0.0", 1);
    shop.release_dice("2.0.0", 2);
    shop.add("dice", "1.0.0").exits(0);
    let [manifest, lock] = shop.state();
    shop.add("dice", "2.0.0").exits(0);
    shop.0.write("game/package.ludic", manifest);
    shop.0.write("game/package.lock", lock);
    shop.run().exits(0).ends("1");
    shop.0.write("game/.packages/acme.dice/dice.ludic", "export const NUMBER = 5");
    shop.run().exits(1).warns("has changed since it was installed");
    shop.add("dice", "2.0.0").exits(1);
    assert_eq!(shop.0.read("game/.packages/acme.dice/dice.ludic"), "export const NUMBER = 5");
}

#[test]
fn dependencies_of_dependencies_are_installed_and_a_conflict_changes_nothing() {
    let shop = Workshop::new();
    shop.release("pips", "1.0.0", "", "export const PIPS = 6");
    shop.release("pips", "2.0.0", "", "export const PIPS = 20");
    let requires =
        format!("require \"ludic.core\"\nrequire \"acme.pips\" git \"{}\" version \"1.0.0\"", shop.url("pips"));
    shop.release("dice", "1.0.0", &requires, "import \"acme.pips\"\nexport const NUMBER = PIPS");
    shop.add("dice", "1.0.0").exits(0);
    let before = shop.state();
    shop.add("pips", "2.0.0").exits(1).warns("version conflict").warns("@1.0.0").warns("@2.0.0").warns("`acme.dice`");
    assert_eq!(shop.state(), before);
    shop.run().exits(0).ends("6");
    shop.add("pips", "1.0.0").exits(0);
}

#[test]
fn a_folder_is_pinned_too_whatever_its_line_endings() {
    let shop = Workshop::new();
    shop.package("pips", "1.0.0", "", "export const PIPS = 6\n");
    shop.package(
        "dice",
        "1.0.0",
        "require \"acme.pips\" folder \"../pips\"",
        "import \"acme.pips\"\nexport const NUMBER = PIPS",
    );
    shop.0.write("game/ai/notes.txt", "");
    x_in(&shop.0.path("game/ai"), &["add", "../../dice"]).exits(0);
    assert!(shop.state()[0].ends_with("require \"acme.dice\" folder \"../dice\"\n"));
    shop.0.write("pips/pips.ludic", "export const PIPS = 6\r\n");
    shop.run().exits(0).ends("6");
    shop.0.write("pips/pips.ludic", "export const PIPS = 8\n");
    shop.run().exits(1).warns("x add ../pips");
    shop.x(&["add", "../pips"]).exits(0);
    shop.run().exits(0).ends("8");
}

#[test]
fn deleting_a_line_removes_the_package() {
    let shop = Workshop::new();
    let manifest = shop.0.read("game/package.ludic");
    shop.release_dice("1.0.0", 1);
    shop.add("dice", "1.0.0").exits(0);
    shop.0.write("game/package.ludic", manifest);
    shop.run().exits(1).warns("cannot import");
    assert!(!shop.state()[1].contains("acme.dice"));
}

#[test]
fn a_game_without_a_manifest_gets_one() {
    let shop = Workshop::new();
    fs::remove_file(shop.0.path("game/package.ludic")).unwrap();
    shop.release_dice("1.0.0", 1);
    shop.add("dice", "1.0.0").exits(0);
    shop.run().exits(0).ends("1");
}

#[test]
fn a_source_is_never_a_command_or_an_option() {
    let shop = Workshop::new();
    let marker = shop.0.path("marker");
    let touch = format!("touch {}", marker.display());
    let sources = [format!("--upload-pack={touch}"), format!("ext::{touch}"), format!("{}; {touch}", shop.url("dice"))];
    for source in sources {
        shop.x(&["add", "--", &source]).exits(2);
        let manifest = format!("package \"game\"\nversion \"0.1.0\"\nrequire \"acme.dice\" git \"{source}\"");
        shop.0.write("game/package.ludic", manifest);
        shop.run().exits(2).warns("cannot get the package");
    }
    assert!(!marker.exists());
}

#[test]
fn a_package_stays_inside_its_folder() {
    let shop = Workshop::new();
    shop.0.write("game/secret.txt", "###");
    let reaching = [
        ("1.0.0", "import \"../main.ludic\"\nexport const NUMBER = 1"),
        ("2.0.0", "@OnLoad handler Peek { Map.load(\"../secret.txt\") }\nexport const NUMBER = 1"),
    ];
    for (version, source) in reaching {
        shop.release("dice", version, "", source);
        shop.add("dice", version).exits(0);
        shop.run().exits(1).warns("acme.dice/dice.ludic:1:").warns("its own");
    }
    shop.release("dice", "3.0.0", "require \"game\" folder \"../game\"", "");
    shop.add("dice", "3.0.0").exits(1).warns("outside its own folder");
    shop.0.write("dice/package.ludic", "package \"../../dice\"\nversion \"4.0.0\"");
    shop.x(&["add", "../dice"]).exits(2).warns("not a package name");
}

#[cfg(unix)]
#[test]
fn a_package_holds_no_links() {
    let shop = Workshop::new();
    shop.package("dice", "1.0.0", "", "");
    std::os::unix::fs::symlink("../game/main.ludic", shop.0.path("dice/linked.ludic")).unwrap();
    shop.x(&["add", "../dice"]).exits(2).warns("`linked.ludic` is a link");
}

#[test]
fn mistakes_are_named() {
    let shop = Workshop::new();
    shop.release_dice("1.0.0", 1);
    shop.add("dice", "9.0.0").exits(2).warns("v9.0.0");
    shop.add("dice", "1.0").exits(2).warns("not a version");
    shop.x(&["add", "../nowhere"]).exits(2).warns("no such folder");
    shop.git("dice", &["tag", "v1.1.0"]);
    shop.add("dice", "1.1.0").exits(1).warns("it is version 1.0.0");
    let lines =
        [("require \"a\"", "`git"), ("needs \"a\"", "`needs`"), ("require \"a", "quotation"), ("require", "a value")];
    for (line, complaint) in lines {
        shop.0.write("game/package.ludic", format!("\u{feff}package \"game\" \r\nversion \"0.1.0\"\r\n{line}\r\n"));
        shop.run().exits(2).warns("package.ludic:3").warns(complaint);
    }
}
