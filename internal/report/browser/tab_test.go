package browser_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// tab is a browser's page, whose console must stay clean.
type tab struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	tab{t, ctx}.do(chromedp.Navigate("about:blank"))
	return ctx
}

// open fails the test for any message on the console that has none of the expected texts.
func open(t *testing.T, browser context.Context, url string, expected ...string) tab {
	p, messages := tab{t, browser}, chromedp.Console(browser)
	t.Cleanup(func() {
		const last = "the test is over"
		p.eval(fmt.Sprintf("console.log(%q)", last))
		for message, err := range messages {
			if err != nil {
				t.Fatal(err)
			} else if message.Text == last {
				break
			}
			if !slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(message.Text, text) }) {
				t.Errorf("the console has: %v", message)
			}
		}
	})
	p.do(chromedp.Navigate(url))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) eval(expression string) string {
	p.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return text
}

// await waits for a condition, through any navigation.
func (p tab) await(condition string) {
	p.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		} else if time.Now().After(deadline) {
			p.Fatalf("never true: %s (%v)", condition, err)
		}
	}
}

func (p tab) awaitText(selector, want string) {
	p.Helper()
	p.await(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, want))
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// painted counts a chart's pixels that have a colour of the theme.
func painted(chart, colour string) string {
	return fmt.Sprintf(`(() => {
		const probe = document.body.appendChild(document.createElement("i"));
		probe.style.color = "var(--%s)";
		const want = getComputedStyle(probe).color.match(/\d+/g).map(Number);
		const canvas = document.querySelector("%s canvas"), copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
		copy.drawImage(canvas, 0, 0);
		const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
		return data.filter((_, i) => i %% 4 == 0 && want.every((level, c) => Math.abs(data[i + c] - level) < 3)).length;
	})()`, colour, chart)
}

func (p tab) press(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys))
}

func (p tab) focus(selector string) {
	p.Helper()
	p.eval(fmt.Sprintf("document.querySelector(%q).focus()", selector))
}

// resize lasts until the test's end.
func (p tab) resize(width, height int64) {
	p.Helper()
	p.do(chromedp.EmulateViewport(width, height))
	p.Cleanup(func() { p.do(chromedp.EmulateViewport(1280, 900)) })
}

// inView says that there are such elements, and that nothing covers or clips their corners.
func inView(selector string) string {
	return fmt.Sprintf(`((all) => all.length > 0 && all.every((e) => {
		const r = e.getBoundingClientRect();
		return [[r.left + 3, r.top + 3], [r.right - 3, r.bottom - 3]].every(([x, y]) => e.contains(document.elementFromPoint(x, y)));
	}))([...document.querySelectorAll(%q)])`, selector)
}

// watchLabels keeps in labels[ID] the texts of each chart's latest drawing, with their places.
func (p tab) watchLabels() {
	p.Helper()
	p.eval(`(() => {
		window.labels = {};
		const canvas = CanvasRenderingContext2D.prototype, {clearRect, fillText} = canvas, id = (c) => c.canvas.closest(".chart")?.id;
		canvas.clearRect = function (...all) { labels[id(this)] = []; clearRect.apply(this, all); };
		canvas.fillText = function (text, x, y) { labels[id(this)]?.push({text, x, y}); fillText.call(this, text, x, y); };
		window.ticks = (chart) => (labels[chart] ?? []).map(({text}) => text).filter((text) => /^0$|(s|min|h)$/.test(text));
	})()`)
}
