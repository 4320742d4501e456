package stdlib

import "github.com/tenure/tenure/lua/internal/vm"

// A CPU profile calls each function of the library what a script does.
func init() {
	entitle := func(prefix string, lists ...[]function) {
		for _, list := range lists {
			for _, f := range list {
				f.native.Title = vm.Title(prefix + f.name)
			}
		}
	}
	entitle("", baseFunctions, []function{
		{name: "pairs", native: pairsNative}, {name: "ipairs", native: ipairsNative}, {name: "require", native: requireNative},
		{name: "ipairs", native: ipairsStepNative},
	})
	entitle("coroutine.", coroutineFunctions, []function{{name: "wrap", native: wrappedNative}})
	entitle("debug.", debugFunctions)
	entitle("file:", fileMethods, fileMetamethods, fileFinalizer, []function{{name: "lines", native: linesStepNative}})
	entitle("io.", ioFunctions)
	entitle("math.", mathFunctions)
	entitle("os.", osFunctions)
	entitle("package.", packageFunctions)
	entitle("package.searchers.", searchers)
	entitle("string.", stringFunctions, stringMetamethods, []function{{name: "gmatch", native: gmatchStepNative}})
	entitle("table.", tableFunctions)
	entitle("tenure.", tenureFunctions)
	entitle("utf8.", utf8Functions, []function{
		{name: "codes", native: codesNative}, {name: "codes", native: strictCodesNative}, {name: "codes", native: laxCodesNative},
	})
	for _, added := range compatAdditions {
		if added.library == "_G" {
			entitle("", added.functions)
		} else {
			entitle(added.library+".", added.functions)
		}
	}
}
