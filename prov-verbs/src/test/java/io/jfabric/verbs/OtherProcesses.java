package io.jfabric.verbs;

import static io.jfabric.conformance.harness.Message.plain;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.time.Duration;

/** What only a peer in another process can show. This needs a real device, so {@code test-support/soft-roce/check host} runs it. */
final class OtherProcesses {
    private static final Hints HINTS = Hints.rdm().provider("verbs").set("FI_VERBS_ACK_TIMEOUT", "100ms");
    private static final int INJECTS = 50;

    private OtherProcesses() {}

    public static void main(String[] arguments) throws Exception {
        try (Testbed testbed = new Testbed()) {
            firstInjectsOutliveAnExit(testbed);
            IO.println("first injects outlive an exit");
            aStoppedPeerIsOnlySlow(testbed);
            IO.println("a stopped peer is only slow");
        }
    }

    private static void firstInjectsOutliveAnExit(Testbed testbed) {
        Node receiver = testbed.open(HINTS);
        receiver.setPaused(true);
        Address address = receiver.address();
        Child sender = testbed.spawn(HINTS);
        sender.run(node -> {
            for (int i = 0; i < INJECTS; i++) {
                node.post(e -> e.tryInject(node.peer(address), Memory.NONE, 0, 0));
            }
        });
        sender.exit();
        receiver.setPaused(false);
        for (int i = 0; i < INJECTS; i++) {
            receiver.post(e -> e.tryReceive(Memory.NONE, 0, 0, 1));
            receiver.next(1).success();
        }
    }

    /** It is stopped for several times as long as a dead one takes to be noticed. */
    private static void aStoppedPeerIsOnlySlow(Testbed testbed) throws Exception {
        Node local = testbed.open(HINTS);
        Child remote = testbed.spawn(HINTS);
        local.transfer(remote, plain(1, 8).at(CompletionLevel.DELIVERY));
        signal("STOP", remote);
        local.send(remote, plain(2, 8).at(CompletionLevel.DELIVERY));
        long end = System.nanoTime() + Duration.ofSeconds(6).toNanos();
        testbed.driveUntil("time to pass", () -> System.nanoTime() > end);
        signal("CONT", remote);
        remote.receive(plain(2, 8));
        remote.received(plain(2, 8));
        local.next(2).success();
    }

    private static void signal(String name, Child child) throws Exception {
        if (new ProcessBuilder(
                                "sh",
                                "-c",
                                "kill -" + name + " " + child.handle().pid())
                        .start()
                        .waitFor()
                != 0) {
            throw new AssertionError("the child has ended");
        }
    }
}
