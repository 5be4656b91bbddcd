package onboard

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gosnmp/gosnmp"
)

// BenchmarkWalk reads every object over UDP, with a client in the same process. The target is 0.1 s.
func BenchmarkWalk(b *testing.B) {
	e := start(b)
	e.do("insert sw1/interconnect1 HP-Ethernet", "insert sw1/interconnect2 HP-Ethernet", "insert sw1/module2")
	e.snmp.MaxRepetitions = 10 // as snmpbulkwalk asks
	for name, walk := range map[string]func(string) ([]gosnmp.SnmpPDU, error){"GetBulk": e.snmp.BulkWalkAll, "GetNext": e.snmp.WalkAll} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if objects, err := walk(".1.3"); err != nil || len(objects) < 3000 {
					b.Fatalf("%d objects: %v", len(objects), err)
				}
			}
		})
	}
}

func BenchmarkXMLData(b *testing.B) {
	e := start(b)
	for b.Loop() {
		e.pages.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/xmldata?item=all", nil))
	}
}
