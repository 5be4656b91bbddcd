package cli

import "errors"

// Credential is something by which a listener proves to its clients who it is. It belongs to the lab's folder, not to the model.
type Credential int

// The credentials.
const (
	HostKeys Credential = iota
	Certificate
)

// Describe tells the command line how to print a credential. describe runs outside the model's goroutine.
func (s *Switch) Describe(credential Credential, describe func() (string, error)) {
	s.credentials[credential].Store(&describe)
}

// Show is the Run of a command that prints the credential.
func (credential Credential) Show(c *Call) error {
	describe := c.session.sw.credentials[credential].Load()
	if describe == nil {
		return errors.New("this chassis has no listener that uses one")
	}
	lines, err := (*describe)()
	c.Lines(lines)
	return err
}
