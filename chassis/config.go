package chassis

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/isrsim/isrsim/internal/sm"
)

// Config is all that an operator can set. Both management cards share it.
type Config struct {
	// Name is the switch's own, as its prompt shows it.
	Name string    `json:"name"`
	SM   sm.Config `json:"sm"`
}

// FactoryConfig returns the settings of a new switch.
func (c *Chassis) FactoryConfig() Config {
	return Config{
		Name: fmt.Sprintf("%s-%04x", strings.ReplaceAll(c.model.Product, " ", ""), uint16(c.guid)),
		SM:   sm.FactoryConfig(),
	}
}

// Config returns the settings in force.
func (c *Chassis) Config() Config { return c.config }

// Configure changes the settings and puts them into effect. If change fails, they stay as they were.
func (c *Chassis) Configure(change func(*Config) error) error {
	config := c.config
	if err := change(&config); err != nil {
		return err
	}
	smChanged := !reflect.DeepEqual(config.SM, c.config.SM)
	c.config = config
	if smChanged && c.subnetManager != nil {
		c.subnetManager.Configure(config.SM)
	}
	c.reconcile()
	c.Configured.Emit(config)
	return nil
}
