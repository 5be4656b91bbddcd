// A reference rig for an Arduino Uno: the latch, presence, temperature and LEDs of one line board.
//
//   isrsim up isr9096 --rig /dev/ttyACM0,115200
//
//   Pin   Wire it to                                   It is
//   D2    a push button to GND                         the latch
//   D3    a switch to GND, closed while it is in       the board's presence
//   A0    the wiper of 10 kOhm between GND and 5 V     its temperature, 20 to 100 C
//   D9    330 Ohm and a green LED to GND               its power LED
//   D10   330 Ohm and a green LED to GND               its info LED
//   D11   330 Ohm and a blue LED to GND                its hot-swap LED
//   D13   the Uno's own LED                            lit while the lab answers

#include <Arduino.h>

#define BOARD "sw1/line3"

const unsigned long DEBOUNCE_MS = 20;
const unsigned long BLINK_MS = 250;
// The lab fails a sensor that has been silent for 5 s.
const unsigned long REPORT_MS = 500;
const unsigned long SILENCE_MS = 3000;
const int COLDEST = 20, HOTTEST = 100;

struct Input {
  uint8_t pin;
  const char *request;
  bool closed, told;
  unsigned long since;
};

enum Light { OFF, ON, BLINK };

struct Led {
  uint8_t pin;
  const char *name;
  Light light;
};

Input inputs[] = {
    {3, "present " BOARD " ", false, false, 0},
    {2, "button " BOARD "/latch ", false, false, 0},
};

Led leds[] = {
    {9, BOARD "/power", OFF},
    {10, BOARD "/info", OFF},
    {11, BOARD "/hot-swap", OFF},
};

char line[64];
uint8_t length;
bool linked;
unsigned long lastHeard, lastReport;

void tell(Input &input) {
  input.told = input.closed;
  Serial.print(input.request);
  Serial.println(input.closed ? 1 : 0);
}

// A greeting means a new connection, as after a rewind, so the lab is told everything again.
void introduce() {
  linked = true;
  // Half of the UART's 64-byte buffer at a time.
  Serial.println(F("pace 32 10"));
  for (Input &input : inputs) tell(input);
  for (Led &led : leds) {
    Serial.print(F("watch "));
    Serial.println(led.name);
  }
}

void hear() {
  lastHeard = millis();
  if (strncmp(line, "isrsim-rig ", 11) == 0 || (!linked && strncmp(line, "ok isrsim-rig ", 14) == 0)) {
    introduce();
  }
  if (strncmp(line, "led ", 4) != 0) return;
  const char *name = strtok(line + 4, " "), *state = strtok(NULL, " ");
  for (Led &led : leds) {
    if (state && strcmp(name, led.name) == 0) {
      led.light = strcmp(state, "on") == 0 ? ON : strcmp(state, "blink") == 0 ? BLINK : OFF;
    }
  }
}

void readLab() {
  while (Serial.available()) {
    char next = Serial.read();
    if (next == '\n') {
      line[length] = 0;
      length = 0;
      hear();
    } else if (length < sizeof line - 1) {
      line[length++] = next;
    }
  }
}

void readInputs() {
  for (Input &input : inputs) {
    bool closed = digitalRead(input.pin) == LOW;
    if (closed != input.closed) {
      input.closed = closed;
      input.since = millis();
    } else if (linked && closed != input.told && millis() - input.since >= DEBOUNCE_MS) {
      tell(input);
    }
  }
}

// The Uno restarts when its port is opened, and so misses the first greeting. It says hello until it is answered.
void report() {
  if (millis() - lastReport < REPORT_MS) return;
  lastReport = millis();
  if (millis() - lastHeard > SILENCE_MS) linked = false;
  if (linked) {
    Serial.print(F("sensor " BOARD "/temp "));
    Serial.println(map(analogRead(A0), 0, 1023, COLDEST, HOTTEST));
  } else {
    Serial.println(F("hello"));
  }
}

void showLeds() {
  bool phase = millis() / BLINK_MS % 2;
  digitalWrite(LED_BUILTIN, linked);
  for (Led &led : leds) {
    digitalWrite(led.pin, linked && (led.light == ON || (led.light == BLINK && phase)));
  }
}

void setup() {
  Serial.begin(115200);
  pinMode(LED_BUILTIN, OUTPUT);
  for (Led &led : leds) pinMode(led.pin, OUTPUT);
  for (Input &input : inputs) pinMode(input.pin, INPUT_PULLUP);
}

void loop() {
  readInputs();
  readLab();
  report();
  showLeds();
}
