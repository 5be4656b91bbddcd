package chassis

import (
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// The boot loader, its key and its commands are all assumed.

// loaderIdleTime is how long a stopped loader waits for a command before it boots after all.
const loaderIdleTime = 10 * time.Minute

// LoaderCommand is something that an operator can tell the boot loader.
type LoaderCommand string

// The commands. LoaderStop is the key that leads to the prompt, where the others are typed.
const (
	LoaderStop           LoaderCommand = "stop"
	LoaderBanks          LoaderCommand = "banks"
	LoaderOtherBank      LoaderCommand = "other-bank"
	LoaderResetPasswords LoaderCommand = "reset-passwords"
	LoaderBoot           LoaderCommand = "boot"
)

// loaderStage is how far a card's boot loader is.
type loaderStage uint8

const (
	loaderOver loaderStage = iota
	loaderCounting
	loaderStopped
)

// runLoader returns when the card is to go on with its boot.
func (s *Slot) runLoader(task *sim.Task) {
	s.firmware.loader = loaderCounting
	// Also when the card loses power or is reset.
	defer func() {
		s.firmware.loader = loaderOver
		s.chassis.LoaderChanged.Emit(struct{}{})
	}()
	s.say(fmt.Sprintf("Press Ctrl-B within %.0f seconds to stop the boot", loaderTime.Seconds()))
	task.Wait(sim.Work, loaderTime)
	for s.firmware.loader == loaderStopped {
		if !task.Wait(sim.Background, loaderIdleTime) {
			s.say(fmt.Sprintf("No command for %.0f minutes; booting", loaderIdleTime.Minutes()))
			return
		}
	}
}

// consoleCard returns the booting card that has the serial port, or nil: none has booted, and it is the first that tries.
func (c *Chassis) consoleCard() *Slot {
	if c.master != nil || c.Standby() != nil || !c.HasSerialPort() {
		return nil
	}
	return c.find(func(slot *Slot) bool { return slot.Role() == CardBooting })
}

// InLoader reports whether the serial console is at the boot loader's prompt.
func (c *Chassis) InLoader() bool {
	card := c.consoleCard()
	return card != nil && card.firmware.loader == loaderStopped
}

// TellLoader gives the boot loader a command, and returns its answer. One that is refused changes nothing.
func (c *Chassis) TellLoader(command LoaderCommand) (answer string, err error) {
	card := c.consoleCard()
	switch {
	case !c.Managed():
		return "", fmt.Errorf("%s is externally managed and has no boot loader", c.name)
	case card == nil || card.firmware.loader == loaderOver:
		return "", fmt.Errorf("%s is not in its boot loader; restart its management, and stop the boot within %.0f seconds", c.name, loaderTime.Seconds())
	case command != LoaderStop && !c.InLoader():
		return "", fmt.Errorf("the boot loader of %s is counting down; stop it first", c.name)
	}
	next := loaderStopped
	switch command {
	case LoaderStop:
		answer = "boot stopped in the boot loader"
	case LoaderBanks:
		answer = c.describeBanks()
	case LoaderOtherBank:
		answer, err = c.chooseOtherBank()
	case LoaderResetPasswords:
		answer, err = "factory passwords restored from the boot loader", c.Configure(c.resetPasswords)
	case LoaderBoot:
		answer, next = "boot resumed", loaderOver
	default:
		err = fmt.Errorf("the boot loader has no command %.40q", command)
	}
	if err != nil {
		return "", err
	}
	c.moveLoaders(next)
	if command != LoaderBanks {
		c.Record(event.Warning, event.Boot, card.Name(), answer)
	}
	return answer, nil
}

// moveLoaders acts on every card that is in its loader, or else the second would boot and take the console.
func (c *Chassis) moveLoaders(to loaderStage) {
	for _, slot := range c.slots {
		if slot.firmware.loader != loaderOver {
			slot.firmware.loader = to
			slot.firmware.boot.Wake()
		}
	}
	c.LoaderChanged.Emit(struct{}{})
}

func (c *Chassis) describeBanks() string {
	var lines []string
	for index, bank := range c.banks.Banks {
		holds := "software " + bank.Version
		switch {
		case bank.Version == "":
			holds = "empty"
		case !bank.Complete:
			holds += ", incomplete"
		case index == c.banks.Boot:
			holds += ", boots next"
		}
		lines = append(lines, fmt.Sprintf("bank %d: %s", index+1, holds))
	}
	return strings.Join(lines, "\n")
}

func (c *Chassis) chooseOtherBank() (string, error) {
	other := 1 - c.banks.Boot
	if !c.banks.Banks[other].Complete {
		return "", fmt.Errorf("bank %d holds no complete software", other+1)
	}
	if err := c.saveBanks(func(b *Banks) { b.Boot = other }); err != nil {
		return "", err
	}
	c.runningBank = other
	return fmt.Sprintf("bank %d, software %s, chosen in the boot loader", other+1, c.Software().Version), nil
}

// resetPasswords leaves the accounts that an operator has added, and all other settings, as they are.
func (c *Chassis) resetPasswords(config *Config) error {
	for index, account := range config.Access.Accounts {
		if c.firmware.FactoryPassword(account.Name) != "" {
			config.Access.Accounts[index].Password = FactoryHash
		}
	}
	return nil
}
