package metrics_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/metrics"
)

func Example() {
	collector, registry := metrics.NewCollector(), prometheus.NewRegistry()
	registry.MustRegister(collector) // serve it with promhttp.HandlerFor

	for range 3 { // a heap for each request
		heap, err := tenure.New(tenure.Config{Limit: tenure.MiB})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(collector.Add("checkout", heap), heap.Collect(-1), heap.Close())
	}

	families, _ := registry.Gather()
	for _, family := range families {
		if family.GetName() == "tenure_explicit_collections_total" {
			fmt.Println(family.GetMetric()[0].GetCounter().GetValue())
		}
	}
	// Output:
	// <nil> <nil> <nil>
	// <nil> <nil> <nil>
	// <nil> <nil> <nil>
	// 3
}
