package io.jfabric.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.os.Linux;
import io.jfabric.standin.Seccomp;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Containers, sandboxes and limits: each works, or fails at once with the cause and the remedy. */
class SurroundingsTest {
    private static final Hints SHM = Fabrics.SHM.hints;
    private static final String AS_PID_ONE = "unshare --user --map-root-user --pid --fork --kill-child --mount-proc";

    /** The one capability lets it read the class path. */
    private static final String AS_STRANGER =
            "setpriv --reuid=4242 --regid=4242 --clear-groups --inh-caps=+dac_read_search --ambient-caps=+dac_read_search";

    @AutoClose
    private final Testbed testbed = new Testbed();

    private static Outcome sendTo(Partner from, Address to) {
        return from.call(node -> {
            node.post(e -> e.trySend(new Transfer().peer(node.peer(to)).level(CompletionLevel.DELIVERY)));
            return node.next();
        });
    }

    private static void limit(Child child, String option) throws IOException {
        Fabrics.run("prlimit", "--pid", Long.toString(child.handle().pid()), option);
    }

    @ParameterizedTest
    @EnumSource
    void twoContainersThatAreBothProcessOneTalkAndADeathIsSeen(Fabrics fabric) {
        Child one = testbed.spawn(fabric.hints, Fabrics.through(AS_PID_ONE));
        Child other = testbed.spawn(fabric.hints, Fabrics.through(AS_PID_ONE));
        assertThat(Stream.of(one, other)
                        .map(child ->
                                child.<Long>call(_ -> ProcessHandle.current().pid())))
                .containsExactly(1L, 1L);
        Fabrics.talk(one, other);
        Fabrics.talk(one, testbed.open(fabric.hints));
        Address doomed = other.address();
        one.run(node -> node.post(e -> e.tryReceive(node.peer(doomed), Memory.NONE, 0, 0, 0)));
        other.kill();
        one.next().failure(Errno.ECONNRESET);
    }

    @Test
    void containersThatShareOnlyAVolumeNeedTheDirectory(@TempDir Path volume) {
        Consumer<ProcessBuilder> container = Fabrics.through(AS_PID_ONE + " --net --ipc");
        Child inside = testbed.spawn(SHM, container);
        assertThat(sendTo(inside, testbed.open(SHM).address())
                        .failure(Errno.ECONNREFUSED)
                        .message())
                .contains("FI_SHM_DIR");
        Hints shared = SHM.set("FI_SHM_DIR", volume.toString());
        inside.reopen(shared);
        Fabrics.talk(inside, testbed.spawn(shared, container));
    }

    @Test
    void aTinyDevShmDoesNotMatter(@TempDir Path directory) throws IOException {
        Path script =
                Files.writeString(directory.resolve("tiny"), "mount -t tmpfs -o size=4k none /dev/shm && exec \"$@\"");
        Child child = testbed.spawn(SHM, Fabrics.through("unshare --user --map-root-user --mount sh " + script));
        assertThat(child.<Long>call(_ -> new File("/dev/shm").getTotalSpace())).isLessThanOrEqualTo(64 << 10);
        Fabrics.talk(child, testbed.open(SHM));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10})
    void aDeniedPullLosesNothingAndIsLoggedOnce(int after) {
        Hints pulling = SHM.set("FI_SHM_LARGE_PATH", "pull");
        Node sender = testbed.open(pulling);
        Child receiver = testbed.spawn(pulling);
        for (int i = 0; i < 30; i++) {
            if (i == after) {
                receiver.run(_ -> Seccomp.PROCESS_VM_READV.deny());
            }
            sender.transfer(receiver, Message.tagged(i, (32L << 10) << (i / 4)));
        }
        testbed.driveUntil("the log", () -> receiver.log().contains("copied twice"));
        assertThat(receiver.log()).containsOnlyOnce("copied twice");
    }

    @Test
    void aPullThatIsDeniedInTheMiddleOfAStreamLeavesTheRestToTheSender() {
        Node sender = testbed.open(SHM);
        Child receiver = testbed.spawn(SHM);
        Fabrics.talk(sender, receiver);
        Message message = Message.tagged(1, 3 * Fabrics.MIB);
        receiver.receive(message);
        receiver.run(_ -> Seccomp.PROCESS_VM_READV.deny());
        sender.setPaused(true);
        sender.send(receiver, message);
        testbed.driveUntil("the log", () -> receiver.log().contains("copied twice"));
        sender.setPaused(false);
        receiver.received(message);
        sender.next().success();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withoutMembarrierASleeperStillWakes(boolean deniedLater) {
        Child child = testbed.spawn(SHM, deniedLater ? _ -> {} : Seccomp.MEMBARRIER.fromTheStart());
        Node node = testbed.open(SHM);
        Fabrics.talk(node, child);
        child.run(_ -> Seccomp.MEMBARRIER.deny());
        child.receive(Message.plain(1, 0));
        child.setPaused(true);
        Peer peer = node.peer(child);
        var _ = CompletableFuture.runAsync(
                () -> node.endpoint().tryInject(peer, Memory.NONE, 0, 0),
                CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));
        assertThat(child.<Integer>call(sleeper -> sleeper.queue().await(_ -> {}, 1, Duration.ofDays(1))))
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({"SHM, MEMFD_CREATE", "SHM, SOCKET", "EFA_SOFT, SOCKET"})
    void aDeniedCallThatIsNeededIsNamed(Fabrics fabric, Seccomp call) {
        assertThatThrownBy(() -> testbed.spawn(fabric.hints, call.fromTheStart()))
                .isInstanceOf(FabricException.class)
                .hasMessageContainingAll(call.name().toLowerCase(Locale.ROOT), "seccomp");
    }

    @ParameterizedTest
    @EnumSource
    void atTheLimitOfDescriptorsTheRemedyIsNamedAndNothingIsLost(Fabrics fabric) throws IOException {
        Child child = testbed.spawn(fabric.hints);
        Node early = testbed.open(fabric.hints);
        Fabrics.talk(child, early);
        child.run(_ -> {}); // loads this class, which is in no open jar
        limit(child, "--nofile=3:");
        assertThatThrownBy(() -> child.run(node -> node.domain().allocate(8))).hasMessageContaining("ulimit -n");
        assertThatThrownBy(() -> child.run(node -> node.domain()
                        .endpoint()
                        .bind(node.peers())
                        .bind(node.queue())
                        .enable()))
                .isInstanceOf(FabricException.class)
                .hasMessageContaining("ulimit -n");
        assertThat(sendTo(child, testbed.open(fabric.hints).address())
                        .failure(Errno.EMFILE)
                        .message())
                .contains("ulimit -n");
        early.transfer(child, Message.tagged(1, Fabrics.MIB).in(MemoryKind.HEAP));

        Node late = testbed.open(fabric.hints);
        late.send(child, Message.tagged(2, 8));
        testbed.driveUntil("the warning", () -> child.log().contains("ulimit -n"));
        limit(child, "--nofile=1024:");
        child.receive(Message.tagged(2, 8));
        child.received(Message.tagged(2, 8));
        late.sent(Message.tagged(2, 8));
        Fabrics.talk(child, late);
    }

    @Test
    void aRingForWhichThereIsNoDescriptorWaitsAlthoughItsSenderHasGone() throws IOException {
        Child child = testbed.spawn(SHM);
        Fabrics.talk(child, testbed.open(SHM));
        limit(child, "--nofile=256:");
        child.run(node -> {
            List<FileInputStream> files = node.keep("files", new ArrayList<>());
            try {
                while (true) {
                    files.add(new FileInputStream("/dev/null"));
                }
            } catch (IOException noneLeft) {
                files.removeLast().close(); // which is enough for the socket
            }
        });
        Node sender = testbed.open(SHM);
        sender.post(e -> e.tryInjectTagged(sender.peer(child), 1, Memory.NONE, 0, 0));
        sender.close();
        testbed.driveUntil("the warning", () -> child.log().contains("ulimit -n"));
        child.settle();
        limit(child, "--nofile=1024:");
        child.receive(Message.tagged(1, 0));
        child.next(1).success();
    }

    @ParameterizedTest
    @EnumSource
    void noMemoryIsLockedAndALackOfAddressSpaceIsNamed(Fabrics fabric) throws IOException {
        Child child =
                testbed.spawn(fabric.hints, Fabrics.through("unshare --user --map-root-user prlimit --memlock=0"));
        Node node = testbed.open(fabric.hints);
        Fabrics.talk(child, node);
        long used = child.call(_ ->
                Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[0]) * Linux.pageSize());
        limit(child, "--as=" + (used + 400 * Fabrics.MIB));
        assertThatThrownBy(() -> child.run(own -> own.domain().allocate(1L << 30)))
                .hasMessageContaining("ulimit -v");

        MemoryRegion tooLargeToMap = node.domain().allocate(1L << 30);
        RemoteRegion region = node.endpoint().share(tooLargeToMap, RemoteAccess.WRITE);
        child.run(own -> own.post(e -> e.tryWrite(new Transfer()
                .peer(own.peer(region.owner()))
                .add(Memory.wrap(new long[] {42}))
                .addRemote(region, 0, 8)
                .level(CompletionLevel.DELIVERY))));
        child.next().success();
        assertThat(tooLargeToMap.segment().get(JAVA_LONG, 0)).isEqualTo(42);
    }

    @ParameterizedTest
    @EnumSource
    void aUserWhoIsNotRootNeedsNothingMore(Fabrics fabric) {
        Consumer<ProcessBuilder> stranger = Fabrics.through(AS_STRANGER);
        Fabrics.talk(testbed.spawn(fabric.hints, stranger), testbed.spawn(fabric.hints, stranger));
    }

    @Test
    void anotherUserCanNeitherConnectNorPoseAsAnEndpoint() {
        Hints lax = SHM.set("FI_SHM_ANY_USER", "1");
        Child stranger = testbed.spawn(lax, Fabrics.through(AS_STRANGER));
        Node node = testbed.open(SHM);
        node.receive(Message.plain(1, 0));
        stranger.receive(Message.plain(1, 0));
        assertThat(sendTo(stranger, node.address()).failure(Errno.EPROTO).message())
                .contains("user 4242", "FI_SHM_ANY_USER");
        assertThat(sendTo(node, stranger.address()).failure(Errno.EACCES).message())
                .contains("user 4242", "FI_SHM_ANY_USER");
        testbed.settle();
        assertThat(node.unread()).isEmpty();
        assertThat(stranger.unread()).isEmpty();
        Fabrics.talk(testbed.open(lax), stranger);
    }

    @ParameterizedTest
    @EnumSource(names = {"INJECT", "DELIVERY"})
    void aMessageThatWentBeforeTheRefusalCameGivesOneError(CompletionLevel level) throws IOException {
        Child stranger = testbed.spawn(SHM.set("FI_SHM_ANY_USER", "1"), Fabrics.through(AS_STRANGER));
        Child strict = testbed.spawn(SHM);
        Address target = strict.address();
        Fabrics.run("sh", "-c", "kill -STOP " + strict.handle().pid());
        stranger.run(node ->
                node.post(e -> e.trySend(new Transfer().peer(node.peer(target)).level(level))));
        Fabrics.run("sh", "-c", "kill -CONT " + strict.handle().pid());
        if (level == CompletionLevel.INJECT) {
            stranger.next().success();
        }
        assertThat(stranger.next().failure(Errno.EPROTO).message()).contains("user 4242");
        stranger.settle();
        assertThat(stranger.unread()).isEmpty();
    }

    @Test
    void aUserNamespaceThatHidesWhoIsWhoAdmitsNobody() {
        Child unmapped = testbed.spawn(SHM, Fabrics.through("unshare --user"));
        Child stranger = testbed.spawn(SHM.set("FI_SHM_ANY_USER", "1"), Fabrics.through(AS_STRANGER));
        assertThat(sendTo(stranger, unmapped.address()).failure(Errno.EPROTO).message())
                .contains("user namespace");
    }

    @ParameterizedTest
    @EnumSource
    void withoutNativeAccessTheRefusalNamesTheFlag(Fabrics fabric) {
        assertThatThrownBy(() -> testbed.spawn(
                        fabric.hints,
                        launch -> launch.command().removeIf(word -> word.startsWith("--enable-native-access")),
                        "--illegal-native-access=deny"))
                .hasMessageContaining("--enable-native-access=ALL-UNNAMED");
    }

    /** Returns the rights of a process's mappings of regions that have 64 MiB. */
    private static List<String> mappingsOfLargeRegions(Child child) {
        return child.call(_ -> Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .map(line -> line.split(" +", -1))
                .filter(fields -> fields.length > 5 && fields[5].contains("memfd:"))
                .filter(fields -> {
                    String[] range = fields[0].split("-", -1);
                    return Long.parseUnsignedLong(range[1], 16) - Long.parseUnsignedLong(range[0], 16)
                            >= 64 * Fabrics.MIB;
                })
                .map(fields -> fields[1])
                .toList());
    }

    private static void sendFrom(Node sender, Memory region, Child receiver) {
        receiver.receive(Message.tagged(1, 20_000));
        sender.post(e -> e.trySendTagged(sender.peer(receiver), 1, region, 0, 20_000, 1));
        receiver.next().success();
        sender.next().success();
    }

    private static void readFrom(RemoteRegion region, Child reader) {
        for (int round = 0; round < 2; round++) {
            reader.run(
                    node -> node.post(e -> e.tryRead(node.peer(region.owner()), region, 0, node.allocate(8), 0, 8, 0)));
            reader.next().success();
        }
    }

    @Test
    void aPeerCannotWriteToARegionThatItOnlyReceivesOrReadsFrom() {
        Node owner = testbed.open(SHM);
        Child peer = testbed.spawn(SHM);
        MemoryRegion region = owner.domain().allocate(64 * Fabrics.MIB);
        sendFrom(owner, region, peer);
        readFrom(owner.endpoint().share(region, RemoteAccess.READ), peer);
        assertThat(mappingsOfLargeRegions(peer)).containsExactly("r--s", "r--s");
    }

    @Test
    void anotherUserMapsOnlyWhatWasSharedWithIt() {
        Hints lax = SHM.set("FI_SHM_ANY_USER", "1");
        Node owner = testbed.open(lax);
        Child stranger = testbed.spawn(lax, Fabrics.through(AS_STRANGER));
        MemoryRegion region = owner.domain().allocate(64 * Fabrics.MIB);
        sendFrom(owner, region, stranger);
        assertThat(mappingsOfLargeRegions(stranger)).isEmpty();
        readFrom(owner.endpoint().share(region, RemoteAccess.READ), stranger);
        assertThat(mappingsOfLargeRegions(stranger)).containsExactly("r--s");
    }

    @Test
    void anAddressOfAnotherHostIsRefusedWithTheRemedy() {
        Address remote = testbed.open(Fabrics.EFA_SOFT.hints).address();
        assertThatThrownBy(() -> testbed.open(SHM).peer(remote)).hasMessageContaining("REMOTE_COMM");
    }
}
