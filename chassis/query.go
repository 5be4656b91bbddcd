package chassis

// Interface is a way in which a program can read a lab.
type Interface string

// The interfaces of a chassis. All but the service bus are its management card's.
const (
	CLI   Interface = "cli"
	SNMP  Interface = "snmp"
	HTTPS Interface = "https"
	I2C   Interface = "i2c"
)

// Query is one request to a chassis. What is a command's leading keywords, an OID or a path.
type Query struct {
	Interface Interface
	What      string
}
