package chassis

// Interface is a way in which a program can read a lab.
type Interface string

// The interfaces of a management card.
const (
	CLI   Interface = "cli"
	SNMP  Interface = "snmp"
	HTTPS Interface = "https"
)

// Query is one request to a management card. What is a command's leading keywords, an OID or a path.
type Query struct {
	Interface Interface
	What      string
}
