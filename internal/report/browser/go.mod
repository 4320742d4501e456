module github.com/tenure/tenure/internal/report/browser

go 1.26.0

require (
	github.com/chromedp/chromedp v0.24.8
	github.com/tenure/tenure v0.0.0
)

require (
	github.com/chromedp/cdproto v0.161.4 // indirect
	github.com/go-json-experiment/json v0.0.0-20260213210345-44df1a37e875 // indirect
	github.com/google/pprof v0.0.0-20210720184732-4bb14d4b1be1 // indirect
	golang.org/x/sys v0.22.0 // indirect
)

replace github.com/tenure/tenure => ../../..
