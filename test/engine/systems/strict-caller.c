// Calls the machine code on its standard input as Windows would, and fails if the code breaks one
// of its rules: that some registers survive a call, and that a stack grows a page at a time.
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, SIZE = 1 << 22 };
static char *code, *lowest;

static void grow(int signal, siginfo_t *fault, void *context) {
  char *at = fault->si_addr;
  if (at >= lowest || at < lowest - PAGE) _exit(2);
  mprotect(lowest -= PAGE, PAGE, PROT_READ | PROT_WRITE);
}

#define KEPT(X) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define SET(n) register double x##n asm("xmm" #n) = n;
#define PIN(n) , "+x"(x##n)
#define SAME(n) && x##n == n

static void call(void) {
  static float memory[1 << 18];
  static double arguments[] = {0, 0.1};
  arguments[0] = (size_t)memory;
  register long si asm("rsi") = 1, di asm("rdi") = 2;
  KEPT(SET)
  asm volatile("" : "+r"(si), "+r"(di) KEPT(PIN));
  ((void(__attribute__((ms_abi)) *)(double *))code)(arguments);
  asm volatile("" : "+r"(si), "+r"(di) KEPT(PIN));
  _exit(si == 1 && di == 2 KEPT(SAME) ? 0 : 3);
}

int main(void) {
  code = mmap(0, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fread(code, 1, SIZE, stdin);
  mprotect(code, SIZE, PROT_READ | PROT_EXEC);

  static char spare[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = grow, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);

  char *stack = mmap(0, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  lowest = stack + SIZE;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
  makecontext(&context, call, 0);
  return setcontext(&context);
}
