package io.jfabric.agent;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Seeded steps on one connection. It keeps just enough of a model to know when a step may wait, so that the JDK's own
 * outcome is always the same. What the outcome should be, it does not know.
 */
final class Script {
    /** So much fits the receiver's buffer, where no reset can take it back. */
    private static final int MOST_UNREAD = 40_000;

    /** What one side's steps have done. */
    private static final class Side {
        Child player;
        int unread;
        boolean isClosed;
        boolean hasShutInput;
        boolean hasShutOutput;
    }

    final List<String> seen = new ArrayList<>();
    private final long seed;
    private final SplittableRandom random;
    private final Side survivor = new Side();
    private final Side mortal = new Side();

    Script(long seed, Child survivor, Child mortal) throws IOException {
        this.seed = seed;
        random = new SplittableRandom(seed);
        this.survivor.player = survivor;
        this.mortal.player = mortal;
        boolean survivorListens = random.nextBoolean();
        Child server = survivorListens ? survivor : mortal;
        int serversKind = random.nextInt(2);
        (survivorListens ? mortal : survivor)
                .ask(seed + " connect " + random.nextInt(2) + " " + server.ask("- port " + serversKind));
        server.ask(seed + " accept " + serversKind);
    }

    private void start(Side side, String step, int count) throws IOException {
        side.player.tell(
                seed + " " + step + " " + count + " " + (2 * random.nextInt(8) + (random.nextInt(5) == 0 ? 1 : 0)));
    }

    private String finish(Side side, String step, int count) throws IOException {
        String outcome = side.player.answer();
        seen.add((side == survivor ? "survivor " : "mortal ") + step + " " + count + ": " + outcome);
        side.isClosed |= outcome.endsWith(" closed");
        return outcome;
    }

    private String play(Side side, String step, int count) throws IOException {
        start(side, step, count);
        return finish(side, step, count);
    }

    private void together(Side one, String step, Side other, String othersStep, int count) throws IOException {
        start(one, step, count);
        start(other, othersStep, count);
        finish(one, step, count);
        finish(other, othersStep, count);
    }

    private int size(int bound) {
        return 1 + random.nextInt(Math.max(1, bound >> random.nextInt(16)));
    }

    private static boolean carries(Side from, Side to) {
        return !from.isClosed && !from.hasShutOutput && !to.isClosed && !to.hasShutInput;
    }

    void bothRun() throws IOException {
        for (int steps = random.nextInt(20); steps > 0; steps--) {
            boolean survivorActs = random.nextBoolean();
            step(survivorActs ? survivor : mortal, survivorActs ? mortal : survivor, true);
        }
    }

    void mortalIsStopped() throws IOException {
        for (int steps = random.nextInt(3); steps > 0; steps--) {
            if (carries(survivor, mortal) && random.nextBoolean()) {
                write(survivor, mortal, false);
            } else {
                read(survivor, mortal);
            }
        }
    }

    void mortalIsBack() throws IOException {
        if (carries(survivor, mortal)) {
            play(mortal, "available", mortal.unread);
        }
    }

    void mortalIsDead() throws IOException {
        mortal.isClosed = true;
        if (random.nextBoolean()) {
            play(survivor, "select", 1);
        }
        play(survivor, "read", survivor.unread + 1);
        play(survivor, "probe", 1);
        play(survivor, "writeUntilFailure", 0);
        play(survivor, "close", 0);
    }

    private void step(Side self, Side peer, boolean peerRuns) throws IOException {
        boolean isEmpty = self.unread == 0 && peer.unread == 0;
        boolean hasNews = self.unread > 0 || !carries(peer, self);
        int choice = random.nextInt(100);
        if (choice < 30) {
            write(self, peer, peerRuns);
        } else if (choice < 55) {
            read(self, peer);
        } else if (choice < 65) {
            play(self, "select", hasNews ? 1 : 0);
        } else if (choice < 80 && isEmpty && carries(self, peer) && carries(peer, self)) {
            together(self, "ping", peer, "pong", random.nextBoolean() ? 3 : 150);
            if (choice < 68) {
                together(self, "write", peer, "read", size(3 << 20));
            } else if (choice < 70) {
                int count = size(3 << 19); // which is more than a ring, and less than TCP's buffers
                play(self, "write", count);
                play(peer, "read", count);
            }
        } else if (choice < 92) {
            String[] harmless = {"available", "options", "empty", "pause"};
            play(self, harmless[choice % harmless.length], choice % harmless.length == 3 ? 2 : 0);
        } else {
            end(self, choice, hasNews);
        }
    }

    private void end(Side self, int choice, boolean hasNews) throws IOException {
        switch (choice) {
            case 92 ->
                self.unread -= play(self, "interrupt", hasNews ? 1 : 0).startsWith("true") && self.unread > 0 ? 1 : 0;
            case 93 -> play(self, hasNews ? "close" : "closeUnderRead", 0);
            case 94 -> self.hasShutInput |= play(self, "shutdownInput", 0).equals("done");
            case 95, 96 -> self.hasShutOutput |= play(self, "shutdownOutput", 0).equals("done");
            case 97 -> play(self, "linger", random.nextInt(2));
            default -> play(self, "close", 0);
        }
    }

    private void write(Side self, Side peer, boolean peerRuns) throws IOException {
        int count = size(carries(self, peer) ? MOST_UNREAD : 1000);
        if (peer.unread + count <= MOST_UNREAD && play(self, "write", count).equals("done")) {
            peer.unread += count;
            if (peerRuns && carries(self, peer)) {
                play(peer, "available", peer.unread);
            } else if (peer.isClosed) {
                play(self, "writeUntilFailure", 0); // a busy kernel sends its reset late
            }
        }
    }

    private void read(Side self, Side peer) throws IOException {
        if (self.unread == 0 || self.hasShutInput) {
            play(self, "probe", carries(peer, self) ? 0 : 1);
        } else {
            int count = random.nextBoolean() ? self.unread : size(self.unread);
            play(self, "read", count);
            self.unread -= count;
        }
    }
}
