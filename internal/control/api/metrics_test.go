package api

import (
	"bytes"
	"io"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

func TestPrometheusReadsTheMetrics(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{})
	world := loop.Start(room.Clock, loop.Manual)
	defer world.Stop()
	site := httptest.NewServer(&Server{Lab: room.Lab, Loop: world})
	defer site.Close()
	answer, err := site.Client().Get(site.URL + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if !answer.Uncompressed || expfmt.ResponseFormat(answer.Header).FormatType() != expfmt.TypeTextPlain {
		t.Errorf("want compressed text, got %v", answer.Header)
	}
	const odd = "a \"b\" \\ \n"
	var more bytes.Buffer
	extra := family{name: "odd", help: "Odd."}
	extra.add(0.5, label("name", odd))
	extra.writeTo(&more)
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(io.MultiReader(answer.Body, &more))
	if err != nil || len(families) != 13 {
		t.Fatalf("%d families: %v", len(families), err)
	}
	if got := families["odd"].Metric[0].Label[0].GetValue(); got != odd {
		t.Errorf("a label came back as %q", got)
	}
	if got := families["isrsim_active_hosts"].Metric[0].GetGauge().GetValue(); got != 96 {
		t.Errorf("%g hosts are Active", got)
	}
	if counted := families["isrsim_port_counter_total"].Metric[0]; counted.GetCounter().GetValue() == 0 || len(counted.Label) != 2 {
		t.Errorf("a counter is %v", counted)
	}
}
