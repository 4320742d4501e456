package tenure_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheProgramsThatOpenTheReadmeAndTheGuideRun(t *testing.T) {
	for page, want := range map[string]string{
		"README.md":     `^hello\nnot enough memory: 1\.0 GiB requested, .*, limit 8\.0 MiB\n$`,
		"docs/guide.md": `^not enough memory: 24 B requested, .*, limit 1\.0 MiB\n<nil>\n$`,
	} {
		program := filepath.Join(t.TempDir(), "main.go")
		check(os.WriteFile(program, regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindSubmatch(must(os.ReadFile(page)))[1], 0o666))
		if out, err := exec.Command("go", "run", program).CombinedOutput(); err != nil || !regexp.MustCompile(want).Match(out) {
			t.Errorf("%s: got %v and %q", page, err, out)
		}
	}
}

func TestDocumentsLinkToFilesThatExist(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
