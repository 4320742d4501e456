package httpdebug_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/httpdebug"
)

func Example() {
	heaps, operators := new(httpdebug.Handler), http.NewServeMux()
	operators.Handle("/debug/tenure/", heaps)
	if err := heaps.StartProfiling("checkout"); err != nil { // or later, from the page
		log.Fatal(err)
	}

	for request := range 3 {
		heap, err := tenure.New(tenure.Config{Limit: tenure.MiB})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(heaps.Add("checkout", fmt.Sprint("request ", request), heap), heap.Close())
	}

	response := httptest.NewRecorder()
	operators.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/debug/tenure/pprof?group=checkout", nil))
	fmt.Println(response.Code, response.Header().Get("Content-Disposition"))
	// Output:
	// <nil> <nil>
	// <nil> <nil>
	// <nil> <nil>
	// 200 attachment; filename="heap.pb.gz"
}
