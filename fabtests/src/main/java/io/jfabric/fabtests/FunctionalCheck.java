package io.jfabric.fabtests;

import java.util.List;
import java.util.Locale;

/** The functional tests of libfabric's fabtests, each as the rules of the conformance kit that cover the same ground. */
enum FunctionalCheck {
    AV_XFER("transfers as peers are inserted and removed", "A1", "A2", "A3"),
    RDM_RMA_EVENT("the target's count of remote accesses", "N4"),
    RDM_TAGGED_PEEK("peek, claim and discard", "T4", "T5", "T6"),
    CQ_DATA("remote completion data", "M7", "R4"),
    MULTI_MR("accesses to several regions", "R2", "K4"),
    RDM_MULTI_DOMAIN("endpoints of several domains", "M6", "L2"),
    MULTI_EP("endpoints that share a vector or a queue", "A7", "C3"),
    RECV_CANCEL("cancelled receives", "M9", "U3"),
    UNEXPECTED_MSG("messages that come before their receives", "T3", "M5"),
    UNMAP_MEM("memory that is freed while in use", "L5", "L6"),
    INJECT_TEST("injected messages and writes", "M3", "R3"),
    RDM_ATOMIC("atomics", "X"),
    MULTI_RECV("multi-receive buffers", "U"),
    FLOOD("floods of messages and completions", "C1", "C9", "T3"),
    RDM_MULTI_CLIENT("clients that come and go", "A3", "L3", "L4"),
    LOOPBACK("an endpoint's transfers to itself", "A8");

    private final String subject;
    private final String rules;

    FunctionalCheck(String subject, String... rules) {
        this.subject = subject;
        this.rules = String.join(" ", rules);
    }

    String command() {
        return name().toLowerCase(Locale.ROOT);
    }

    String description() {
        return "Checks " + subject + " (rules " + rules + ").";
    }

    List<String> rules() {
        return List.of(rules.split(" ", -1));
    }
}
