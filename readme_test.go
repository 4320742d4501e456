package tenure_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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

func TestDocumentsLinkToFilesAndHeadingsThatExist(t *testing.T) {
	links := regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]*))?\)`)
	for _, page := range append(must(filepath.Glob("docs/*.md")), must(filepath.Glob("*.md"))...) {
		for _, link := range links.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchorsOf(target), link[2]) {
				t.Errorf("%s: %s has no heading for #%s", page, target, link[2])
			}
		}
	}
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}
