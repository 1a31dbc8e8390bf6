/* Single-steps each of `functions`, and at every instruction unwinds to its caller with the system's unwinder.
   Prints for each its name, how many steps came out right, stopped and went wrong, and the offset of the first not right. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>

struct Function { const char *name; char *code; };
extern struct Function functions[];
extern void trace(char *code);
extern char trace_call[], trace_return[];
extern uintptr_t caller_sp, choice;

enum Verdict { RIGHT, STOPPED, WRONG };
enum { TRAP_FLAG = 0x100, MOST_FRAMES = 40 };
static long counts[3];
static uintptr_t first_fault;

static void count(enum Verdict verdict, uintptr_t ip) {
    if (verdict != RIGHT && !counts[WRONG] && (verdict == WRONG || !counts[STOPPED])) first_fault = ip;
    counts[verdict]++;
}

#ifdef _WIN32
#include <windows.h>

static enum Verdict unwind(CONTEXT context) {
    static const int saved[] = {3, 5, 6, 7, 12, 13, 14, 15};
    for (int depth = 0; context.Rip != (uintptr_t)trace_return; depth++) {
        DWORD64 base, frame;
        void *data, *module;
        if (depth == MOST_FRAMES || RtlPcToFileHeader((void *)context.Rip, &module) != GetModuleHandle(NULL)) return WRONG;
        RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context.Rip, &base, NULL);
        if (!entry) return STOPPED;
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, entry, &context, &data, &frame, NULL);
    }
    for (int i = 0; i < 8; i++)
        if ((&context.Rax)[saved[i]] != 0x1000u + saved[i]) return WRONG;
    for (int i = 6; i < 16; i++)
        if ((&context.Xmm0)[i].Low != 0x2000u + i || (&context.Xmm0)[i].High) return WRONG;
    return context.Rsp == caller_sp ? RIGHT : WRONG;
}

static LONG WINAPI step(EXCEPTION_POINTERS *exception) {
    CONTEXT *context = exception->ContextRecord;
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) ExitProcess(3);
    if (context->Rip == (uintptr_t)trace_return) {
        context->EFlags &= ~TRAP_FLAG;
    } else {
        if (context->Rip != (uintptr_t)trace_call) count(unwind(*context), context->Rip);
        context->EFlags |= TRAP_FLAG;
    }
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void install(void) { AddVectoredExceptionHandler(1, step); }
#else
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

#ifdef __x86_64__
#define REG_IP REG_RIP
static const int saved[] = {3, 6, 12, 13, 14, 15};
#else
#define REG_IP REG_EIP
static const int saved[] = {3, 5, 6, 7};
#endif
static enum Verdict verdict;

static _Unwind_Reason_Code frame(struct _Unwind_Context *context, void *depth) {
    extern char __executable_start[], etext[];
    uintptr_t ip = _Unwind_GetIP(context);
    /* The first two are the handler and the signal's frame. An address of zero is a marked end. */
    if (++*(int *)depth <= 2 || !ip) return _URC_NO_REASON;
    if (ip == (uintptr_t)trace_return) {
        verdict = _Unwind_GetCFA(context) == caller_sp ? RIGHT : WRONG;
        for (unsigned i = 0; i < sizeof saved / sizeof *saved; i++)
            if (_Unwind_GetGR(context, saved[i]) != 0x1000u + saved[i]) verdict = WRONG;
        return _URC_END_OF_STACK;
    }
    if (ip >= (uintptr_t)__executable_start && ip < (uintptr_t)etext && *(int *)depth < MOST_FRAMES) return _URC_NO_REASON;
    verdict = WRONG;
    return _URC_END_OF_STACK;
}

static void step(int signal, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t ip = registers[REG_IP];
    if (ip == (uintptr_t)trace_return) {
        registers[REG_EFL] &= ~TRAP_FLAG;
    } else if (ip != (uintptr_t)trace_call) {
        int depth = 0;
        verdict = STOPPED;
        _Unwind_Backtrace(frame, &depth);
        count(verdict, ip);
    }
}

static void install(void) {
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
}
#endif

int main(void) {
    install();
    for (struct Function *function = functions; function->name; function++) {
        printf("%s ", function->name);
        fflush(stdout);
        counts[RIGHT] = counts[STOPPED] = counts[WRONG] = 0;
        first_fault = (uintptr_t)function->code;
        for (choice = 0; choice < 4; choice++) trace(function->code);
        printf("%ld %ld %ld %ld\n", counts[RIGHT], counts[STOPPED], counts[WRONG], (long)(first_fault - (uintptr_t)function->code));
    }
}
